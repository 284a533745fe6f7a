package cli

import (
	"os"
	"path/filepath"
	"strings"
	"time"
	_ "time/tzdata" // an image may have no zones of its own

	"github.com/spf13/cobra"

	"github.com/sneq/sneq/internal/invalid"
	"github.com/sneq/sneq/internal/storage/publishing"
	"github.com/sneq/sneq/internal/storage/store"
)

// datePlaceholder in an output's name stands for the run's date.
const datePlaceholder = "{date}"

// dateFlags decide a run's date, and which runs are its retries.
type dateFlags struct{ zone, date, runID string }

func (d *dateFlags) add(cmd *cobra.Command) {
	f := cmd.Flags()
	f.StringVar(&d.zone, "time-zone", "UTC", "the `ZONE` of a run's date, such as Europe/Paris or Local")
	f.StringVar(&d.date, "date", "", "use this `YYYY-MM-DD` for {date} and --publish (default: the day that the first attempt began)")
	f.StringVar(&d.runID, "run-id", "", "a `NAME` that only this run and its retries have (default: a retry is the same command within 12 hours)")
}

func (d *dateFlags) run(command string) (publishing.Run, error) {
	zone, err := time.LoadLocation(d.zone)
	if err != nil {
		return publishing.Run{}, invalid.Errorf("--time-zone %q is not known; give a name such as UTC or America/New_York", d.zone)
	}
	if _, err := time.Parse(time.DateOnly, d.date); err != nil && d.date != "" {
		return publishing.Run{}, invalid.Errorf("--date %q is not a date; write it as YYYY-MM-DD", d.date)
	}
	return publishing.Run{ID: d.runID, Command: command, Now: time.Now().In(zone), Date: d.date}, nil
}

// fillDate puts a date into paths, and makes the folders that are named after it.
func fillDate(date string, paths ...*string) error {
	for _, path := range paths {
		inFolder := !store.IsRemote(*path) && strings.Contains(filepath.Dir(*path), datePlaceholder)
		if *path = strings.ReplaceAll(*path, datePlaceholder, date); !inFolder {
			continue
		}
		if err := os.MkdirAll(filepath.Dir(*path), 0o777); err != nil {
			return invalid.Errorf("cannot make the output folder: %w; choose a path in a folder that you can write to", err)
		}
	}
	return nil
}
