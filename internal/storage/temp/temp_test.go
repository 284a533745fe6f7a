package temp

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

var kind = Kind{".test-", ".tmp"}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func left(t *testing.T, dir string) int {
	kind.Sweep(dir)
	entries, err := os.ReadDir(dir)
	must(t, err)
	return len(entries)
}

func TestASweepTakesWhatAKilledProcessLeftAndNothingOfALiveOne(t *testing.T) {
	if dir := os.Getenv("TEMP_TEST_DIR"); dir != "" {
		file, releaseFile, err := kind.Create(dir, 0o600)
		must(t, err)
		defer releaseFile()
		must(t, file.Close())
		// However old it grows, a file that is held stays.
		must(t, os.Chtimes(file.Name(), time.Time{}, time.Now().Add(-2*unprovenLife)))
		folder, releaseFolder, err := kind.Mkdir(dir)
		must(t, err)
		defer releaseFolder()
		must(t, os.WriteFile(filepath.Join(folder, "shard"), nil, 0o600))
		unnamed, err := Unnamed(dir, "unnamed-")
		must(t, err)
		defer unnamed.Close()
		fmt.Println("made")
		_, _ = io.Copy(io.Discard, os.Stdin)
		return
	}
	dir := t.TempDir()
	maker := exec.CommandContext(t.Context(), os.Args[0], "-test.run="+t.Name())
	maker.Env = append(os.Environ(), "TEMP_TEST_DIR="+dir)
	stdin, err := maker.StdinPipe()
	must(t, err)
	defer stdin.Close()
	stdout, err := maker.StdoutPipe()
	must(t, err)
	must(t, maker.Start())
	_, err = bufio.NewReader(stdout).ReadString('\n')
	must(t, err)
	if got := left(t, dir); got < 2 {
		t.Errorf("the live process keeps only %d of its file and folder", got)
	}
	must(t, maker.Process.Kill())
	_ = maker.Wait()
	if got := left(t, dir); got != 0 {
		t.Errorf("%d are left of the killed process", got)
	}
}

func TestWhatNoLockSpeaksForGoesByAgeAndOtherNamesNeverGo(t *testing.T) {
	dir, random := t.TempDir(), strings.Repeat("A", 26)
	unproven := []string{".test-" + random + ".tmp", ".test-00000000-" + random + ".tmp"}
	foreign := []string{".test-notes.tmp", ".test-" + random + ".tmp.bak", ".test-" + random, random + ".tmp"}
	for _, c := range []struct {
		age  time.Duration
		want int
	}{{unprovenLife / 2, len(unproven) + len(foreign)}, {2 * unprovenLife, len(foreign)}} {
		for _, name := range append(unproven, foreign...) {
			must(t, os.WriteFile(filepath.Join(dir, name), nil, 0o600))
			must(t, os.Chtimes(filepath.Join(dir, name), time.Time{}, time.Now().Add(-c.age)))
		}
		if got := left(t, dir); got != c.want {
			t.Errorf("at the age of %s, %d files are left, not %d", c.age, got, c.want)
		}
	}
}
