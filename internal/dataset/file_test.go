package dataset

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/sneq/sneq/internal/numeric/matrix"
)

// folderOf writes files, given as names and contents in turn.
func folderOf(t testing.TB, files ...string) string {
	folder := t.TempDir()
	for i := 0; i < len(files); i += 2 {
		path := filepath.Join(folder, files[i])
		must(t, os.MkdirAll(filepath.Dir(path), 0o777))
		must(t, os.WriteFile(path, []byte(files[i+1]), 0o666))
	}
	return folder
}

func fingerprinted(t testing.TB, path string, opts Options) (*File, string) {
	f, err := Open(t.Context(), path, nil, opts)
	must(t, err)
	t.Cleanup(func() { must(t, f.Close()) })
	fingerprint, err := f.Fingerprint(t.Context())
	must(t, err)
	return f, fingerprint
}

func noProgress(_, _ int64) {}

func TestFingerprintCoversEveryOption(t *testing.T) {
	path := filepath.Join(folderOf(t, "t.csv", clean), "t.csv")
	_, plain := fingerprinted(t, path, Options{})
	for field := range reflect.TypeFor[Options]().Fields() {
		// Arguments only names the inputs of a join, whose fingerprint has those names.
		if !field.IsExported() || field.Name == "Arguments" {
			continue
		}
		f, _ := fingerprinted(t, path, Options{})
		value := map[reflect.Kind]any{reflect.Bool: true, reflect.String: "x", reflect.Slice: []string{"x"}}[field.Type.Kind()]
		if field.Type.Kind() == reflect.Pointer {
			value = reflect.New(field.Type.Elem()).Interface()
		}
		reflect.ValueOf(&f.options).Elem().FieldByIndex(field.Index).Set(reflect.ValueOf(value))
		if got, err := f.Fingerprint(t.Context()); err != nil || got == plain {
			t.Errorf("%s leaves the fingerprint as it is, with error %v", field.Name, err)
		}
	}
}

func TestAChangeThatKeepsSizeAndTimeIsNoticed(t *testing.T) {
	path := filepath.Join(folderOf(t, "t.csv", clean), "t.csv")
	info, err := os.Stat(path)
	must(t, err)
	f, before := fingerprinted(t, path, Options{})
	_, err = f.Read(t.Context(), func(matrix.Row) error {
		must(t, os.WriteFile(path, []byte(cleanWith("1.5", "2.5")), 0o666))
		return os.Chtimes(path, info.ModTime(), info.ModTime())
	}, noProgress)
	if err == nil || !strings.Contains(err.Error(), "changed while") {
		t.Errorf("got %v, want the change to be noticed", err)
	}
	if _, after := fingerprinted(t, path, Options{}); after == before {
		t.Error("the fingerprint is the same")
	}
}
