package cli

import (
	"github.com/spf13/pflag"

	"github.com/sneq/sneq/internal/invalid"
)

// checkRepeats refuses a command line that gives two values to a flag which takes one, since only the last would count.
// The flags have been parsed from it already.
func checkRepeats(flags *pflag.FlagSet, commandLine []string) error {
	again := pflag.NewFlagSet("", pflag.ContinueOnError)
	again.AddFlagSet(flags)
	seen := map[string]string{}
	return again.ParseAll(commandLine, func(f *pflag.Flag, text string) error {
		if _, takesMany := f.Value.(pflag.SliceValue); takesMany {
			return nil
		}
		// The flag's own spelling of a value makes 1GB and 1000MB the same.
		if err := f.Value.Set(text); err != nil {
			return err
		}
		if earlier, repeated := seen[f.Name]; repeated && earlier != f.Value.String() {
			return invalid.Errorf("--%s is given twice with different values, and takes only one; keep the one that you mean", f.Name)
		}
		seen[f.Name] = f.Value.String()
		return nil
	})
}
