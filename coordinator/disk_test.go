//go:build linux || darwin

package coordinator_test

import (
	"log/slog"
	"strings"
	"testing"

	"github.com/sneq/sneq/coordinator"
	"github.com/sneq/sneq/internal/job"
)

func TestAJobTooLargeForTheDiskIsWarnedOnce(t *testing.T) {
	for rows, want := range map[int]int{100: 0, 2_000_000_000: 1} {
		var log strings.Builder
		c, o := threads(1)(t, t.TempDir()), job.Defaults(job.DefaultPreset)
		c.Log, o.PCA = slog.New(slog.NewTextHandler(&log, nil)), 0
		if err := coordinator.CheckDiskFor(c, o, rows, 10_000); err != nil {
			t.Fatal(err)
		}
		if got := strings.Count(log.String(), "make room"); got != want {
			t.Errorf("%d rows got %d warnings, want %d: %s", rows, got, want, &log)
		}
	}
}
