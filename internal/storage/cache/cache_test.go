package cache

import (
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sneq/sneq/internal/storage/shard"
	"github.com/sneq/sneq/internal/storage/store"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func entry(digit string) string { return "project/" + strings.Repeat(digit, 32) }

func backdate(t *testing.T, s store.Store, name string, age time.Duration) {
	then := time.Now().Add(-age)
	must(t, os.Chtimes(filepath.Join(s.String(), name), then, then))
}

// filled has entries 1, 2 and 3, of 100 bytes each, last used that many hours ago, and some files that are not sneq's.
func filled(t *testing.T) store.Store {
	s, err := store.Open(t.Context(), t.TempDir())
	must(t, err)
	for name, hours := range map[string]time.Duration{
		entry("1") + "/manifest.json": 1, entry("2") + "/manifest.json": 2, entry("3") + "/manifest.json": 3,
		"project/thesis/draft.txt": 9, "scratch/notes.txt": 9, "pins/photo.json": 9,
	} {
		if strings.HasSuffix(name, shard.ManifestName) {
			must(t, shard.PutJSON(t.Context(), s, name, strings.Repeat("y", 57)))
		} else {
			must(t, s.Put(t.Context(), name, make([]byte, 100)))
		}
		backdate(t, s, name, hours*time.Hour)
	}
	return s
}

func wantLeft(t *testing.T, s store.Store, digits ...string) {
	t.Helper()
	entries, err := List(t.Context(), s)
	must(t, err)
	if !slices.EqualFunc(entries, digits, func(e Entry, digit string) bool { return e.Name == entry(digit) }) {
		t.Errorf("the store has %+v, want entries %v", entries, digits)
	}
	for _, name := range []string{"project/thesis/draft.txt", "scratch/notes.txt", "pins/photo.json"} {
		_, err := s.Get(t.Context(), name)
		must(t, err)
	}
}

func TestPolicies(t *testing.T) {
	for _, test := range []struct {
		policy Policy
		freed  int64
		left   []string
	}{
		{Policy{}, 0, []string{"3", "2", "1"}},
		{Policy{OlderThan: new(150 * time.Minute)}, 100, []string{"2", "1"}},
		{Policy{MaxBytes: new(int64(199))}, 200, []string{"1"}},
		{Policy{MaxBytes: new(int64(200)), OlderThan: new(time.Minute)}, 300, nil},
		{Policy{MaxBytes: new(int64), DryRun: true}, 300, []string{"3", "2", "1"}},
	} {
		s := filled(t)
		pruned, err := Prune(t.Context(), s, test.policy)
		must(t, err)
		if pruned.Freed != test.freed || pruned.Kept != 300-test.freed {
			t.Errorf("got %+v, want %d bytes freed", pruned, test.freed)
		}
		wantLeft(t, s, test.left...)
	}
}

func TestPinsHoldUntilTheirJobEndsOrDies(t *testing.T) {
	s, everything := filled(t), Policy{MaxBytes: new(int64)}
	live, dead := NewPin(s, "live.csv", slog.Default()), NewPin(s, "dead.csv", slog.Default())
	defer dead.Release(t.Context(), nil)
	live.Add(t.Context(), entry("3"))
	dead.Add(t.Context(), entry("2"))
	must(t, shard.Put(t.Context(), s, dead.Scratch()+"attempt/sums.arrow", &shard.Codes{1}))
	backdate(t, s, dead.Name(), pinLife+time.Second)

	pruned, err := Prune(t.Context(), s, everything)
	must(t, err)
	if pruned.InUse != 1 {
		t.Errorf("%d entries are in use", pruned.InUse)
	}
	wantLeft(t, s, "3")

	live.Release(t.Context(), []string{entry("3")})
	entries, err := List(t.Context(), s)
	must(t, err)
	if entries[0].InUse || entries[0].Source != "live.csv" || time.Since(entries[0].LastUse) > time.Minute {
		t.Errorf("the entry is %+v", entries[0])
	}
	_, err = Prune(t.Context(), s, everything)
	must(t, err)
	wantLeft(t, s)
}
