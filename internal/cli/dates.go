package cli

import (
	"time"
	_ "time/tzdata" // an image may have no zones of its own

	"github.com/spf13/cobra"

	"github.com/sneq/sneq/internal/invalid"
	"github.com/sneq/sneq/internal/storage/publishing"
)

// dateFlags decide a run's date, and which runs are its retries.
type dateFlags struct{ zone, date, runID string }

func (d *dateFlags) add(cmd *cobra.Command) {
	f := cmd.Flags()
	f.StringVar(&d.zone, "time-zone", "UTC", "the `ZONE` of a run's date, such as Europe/Paris or Local")
	f.StringVar(&d.date, "date", "", "use this `YYYY-MM-DD` for {date} and --publish (default: the day that the first attempt began)")
	f.StringVar(&d.runID, "run-id", "", "a `NAME` that only this run and its retries have (default: a retry is the same command output.Within 12 hours)")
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
