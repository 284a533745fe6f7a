package cli

import (
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/sneq/sneq/internal/invalid"
	"github.com/sneq/sneq/internal/job/jobfile"
)

// argumentKeys lists the commands that take a job file, with the keys of their arguments.
var argumentKeys = map[string][]string{"embed": {"input"}, "sweep": {"input"}, "transform": {"model", "input"}, "worker": nil}

func jobForm(cmd *cobra.Command) jobfile.Form {
	return jobfile.Form{Command: cmd.CommandPath(), Flags: cmd.Flags(), Arguments: argumentKeys[cmd.Name()]}
}

// JobSchema returns the JSON Schema of a job file for sneq embed.
func JobSchema() (map[string]any, error) {
	cmd, _, err := newRoot().Find([]string{"embed"})
	return jobForm(cmd).Schema(), err
}

// addConfig lets a job file supply what the command line and the variables leave out.
func addConfig(cmd *cobra.Command) {
	if _, takes := argumentKeys[cmd.Name()]; !takes {
		return
	}
	path := cmd.Flags().String(jobfile.Flag, "", "read what the flags and variables leave out from this YAML `FILE`")
	check, run := cmd.Args, cmd.RunE
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 && (*path != "" || os.Getenv(variable(jobfile.Flag)) != "") {
			return nil
		}
		return check(cmd, args)
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *path != "" {
			inFile, err := applyFile(jobForm(cmd), *path)
			if err != nil {
				return err
			}
			if len(args) == 0 {
				args = inFile
			}
		}
		if err := check(cmd, args); err != nil {
			return invalid.Errorf("%w; give it there, or as a key in the job file", err)
		}
		return run(cmd, args)
	}
}

// applyFile sets the flags that are still open, and returns the file's arguments.
func applyFile(form jobfile.Form, path string) (args []string, err error) {
	settings, err := form.Read(path)
	if err != nil {
		return nil, err
	}
	open, values := openFlags(form.Flags), map[string][]string{}
	for _, s := range settings {
		values[s.Key] = s.Values
		if !slices.Contains(open, s.Key) {
			continue
		}
		for _, value := range s.Values {
			if err := form.Flags.Set(s.Key, value); err != nil {
				return nil, invalid.Errorf("%s: %w", s.Where, explainValue(err))
			}
		}
	}
	for _, key := range form.Arguments {
		if values[key] == nil {
			break
		}
		args = append(args, values[key]...)
	}
	return args, nil
}
