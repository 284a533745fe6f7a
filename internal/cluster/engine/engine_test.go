package engine_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sneq/sneq/internal/cluster/engine"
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

// A process may be killed at any time, so a running server has no files. The sweep takes only what is plainly a dead server's.
func TestTheEmbeddedServerKeepsNoFolder(t *testing.T) {
	location, temporary, elsewhere := t.TempDir(), t.TempDir(), t.TempDir()
	t.Setenv("TMPDIR", temporary)
	t.Setenv("TMP", temporary)
	const prefix, skeleton = "sneq-nats-start-", "/jetstream/$G/streams"
	plant := func(name, inside string, age time.Duration) string {
		dir := filepath.Join(temporary, name)
		must(t, os.MkdirAll(dir+inside, 0o700))
		must(t, os.Chtimes(dir, time.Time{}, time.Now().Add(-age)))
		return dir + inside
	}
	plant(prefix+"1", skeleton, time.Hour)
	plant(prefix+"2", "", time.Hour)
	kept := []string{
		plant(prefix+"3", skeleton, 0),
		plant(prefix+"4", "/mine", time.Hour),
		plant(prefix+"mine", skeleton, time.Hour),
		plant(prefix+"5", skeleton, time.Hour) + "/notes.txt",
	}
	must(t, os.WriteFile(kept[3], nil, 0o600))
	must(t, os.MkdirAll(elsewhere+skeleton, 0o700))
	linking := plant(prefix+"6", "", 0)
	if os.Symlink(elsewhere+"/jetstream", linking+"/jetstream") == nil {
		must(t, os.Chtimes(linking, time.Time{}, time.Now().Add(-time.Hour)))
		linking += skeleton
	}
	kept = append(kept, linking)

	e, err := engine.Start(t.Context(), engine.Settings{Store: location, Workers: 2}, job.Auto)
	must(t, err)
	defer e.Close()
	if during, _ := os.ReadDir(temporary); len(during) != len(kept) {
		t.Errorf("the temporary folder has %v", during)
	}
	for _, path := range kept {
		_, err := os.Stat(path)
		must(t, err)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
