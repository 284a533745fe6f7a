package dataset

import (
	"errors"
	"io"
	"os"
	"path/filepath"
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

	var o Outputs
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
