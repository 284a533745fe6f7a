package outfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

func writing(content string) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, content)
		return err
	}
}

func contents(t *testing.T, dir string) map[string]string {
	entries, err := os.ReadDir(dir)
	must(t, err)
	files := map[string]string{}
	for _, e := range entries {
		content, err := os.ReadFile(filepath.Join(dir, e.Name()))
		must(t, err)
		files[e.Name()] = string(content)
	}
	return files
}

func TestOutputsAppearWholeOrNotAtAll(t *testing.T) {
	dir := t.TempDir()
	a, b := filepath.Join(dir, "a"), filepath.Join(dir, "b")
	must(t, os.WriteFile(a, []byte("old"), 0o600))
	must(t, CheckWritable(b))

	var o Set
	must(t, o.Add(a, writing("new")))
	refused(t, o.Add(a, writing("again")), "two outputs")
	failure := errors.New("disk full")
	if err := o.Add(b, func(io.Writer) error { return failure }); !errors.Is(err, failure) {
		t.Errorf("got %v, want the writer's error", err)
	}
	o.Discard()
	equal(t, "after Discard", contents(t, dir), map[string]string{"a": "old"})

	must(t, o.Add(a, writing("new")))
	must(t, o.Add(b, writing("too")))
	must(t, o.Commit())
	o.Discard()
	equal(t, "after Commit", contents(t, dir), map[string]string{"a": "new", "b": "too"})
}

func TestCheckWritableRefusals(t *testing.T) {
	dir := t.TempDir()
	refused(t, CheckWritable(dir), "is a folder")
	refused(t, CheckWritable(filepath.Join(dir, "absent", "map.csv")), "does not exist")
}

func TestTheNextRunClearsOnlyAKilledRunsFiles(t *testing.T) {
	dir := t.TempDir()
	var live, killed Set
	must(t, live.Add(filepath.Join(dir, "live"), writing("kept")))
	must(t, killed.Add(filepath.Join(dir, "killed"), writing("lost")))
	killed.pending[0].release()
	must(t, CheckWritable(filepath.Join(dir, "next")))
	must(t, live.Commit())
	equal(t, "the folder", contents(t, dir), map[string]string{"live": "kept"})
}

func TestAnOutputThatIsOpenElsewhereIsRefusedFirst(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "map.csv")
	must(t, os.WriteFile(path, []byte("old"), 0o600))
	// On Windows, this handle shares as little as Excel's does.
	open, err := os.Open(path)
	must(t, err)
	replaceable := checkReplaceable
	if runtime.GOOS != "windows" {
		must(t, CheckWritable(path))
		replaceable = func(string) error { return errors.New("it is being used by another process") }
	}
	refused(t, checkWritable(path, replaceable), "close it in any program that has it open")
	must(t, open.Close())
	equal(t, "the folder", contents(t, dir), map[string]string{"map.csv": "old"})
}
