package engine_test

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/sneq/sneq/internal/engine"
	"github.com/sneq/sneq/internal/invalid"
	"github.com/sneq/sneq/internal/job"
)

// Engines run jobs in the tests of package coordinator.

func TestBadSettingsAreRefused(t *testing.T) {
	dir := t.TempDir()
	for text, s := range map[string]engine.Settings{
		"--nats and --workers": {Store: dir, NATS: "nats://", Workers: 1},
		"--workers -1":         {Store: dir, Workers: -1},
		"--workers 257":        {Store: dir, Workers: engine.MaxWorkers + 1},
		"--threads -1":         {Store: dir, Threads: -1},
		"--threads 4097":       {Store: dir, Threads: engine.MaxThreads + 1},
		"--wait-for-workers":   {Store: dir, Patience: -1},
		"--checkpoint-every":   {Store: dir, CheckpointEvery: -1},
		"is not a store":       {},
		"address is malformed": {Store: dir, NATS: "nats://"},
	} {
		if _, err := engine.Start(t.Context(), s, job.Auto); !errors.Is(err, invalid.Err) || !strings.Contains(err.Error(), text) {
			t.Errorf("%+v gave %v", s, err)
		}
	}
}

func TestCloseRemovesTheEmbeddedServersFiles(t *testing.T) {
	location, temporary := t.TempDir(), t.TempDir()
	t.Setenv("TMPDIR", temporary)
	t.Setenv("TMP", temporary)
	e, err := engine.Start(t.Context(), engine.Settings{Store: location, Workers: 2}, job.Auto)
	if err != nil {
		t.Fatal(err)
	}
	during, _ := os.ReadDir(temporary)
	e.Close()
	if after, _ := os.ReadDir(temporary); len(during) == 0 || len(after) > 0 {
		t.Errorf("the temporary folder had %v, and then %v", during, after)
	}
}
