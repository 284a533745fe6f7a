package cli

import (
	"bytes"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

func TestEveryCommandsHelpHasAnExampleThatParses(t *testing.T) {
	for commands := []*cobra.Command{newRoot()}; len(commands) > 0; commands = commands[1:] {
		cmd := commands[0]
		commands = append(commands, cmd.Commands()...)
		var help bytes.Buffer
		code := Main(t.Context(), append(strings.Fields(cmd.CommandPath())[1:], "--help"), nil, &help, &help)
		if _, examples, _ := strings.Cut(help.String(), "Examples:"); code != 0 || cmd.Example == "" || !strings.Contains(examples, cmd.Example) {
			t.Errorf("%s --help exits %d with:\n%s", cmd.CommandPath(), code, &help)
		}
		for line := range strings.Lines(cmd.Example) {
			_, line, _ = strings.Cut(line, "sneq ")
			line, _, _ = strings.Cut(strings.TrimRight(line, ")\n"), ">")
			found, args, err := newRoot().Find(strings.Fields(line))
			if err == nil {
				err = found.ParseFlags(args)
			}
			if err == nil {
				err = found.ValidateArgs(found.Flags().Args())
			}
			if err != nil {
				t.Errorf("sneq %s: %v", line, err)
			}
		}
	}
}
