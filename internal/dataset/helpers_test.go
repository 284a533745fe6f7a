package dataset

import (
	"bytes"
	"context"
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"

	"github.com/sneq/sneq/internal/invalid"
)

func readString(name, content string, opts Options) (*Table, [][]float64, error) {
	var rows [][]float64
	table, err := Read(context.Background(), name, strings.NewReader(content), opts, func(row []float64) error {
		rows = append(rows, slices.Clone(row))
		return nil
	})
	return table, rows, err
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s = %#v, want %#v", what, got, want)
	}
}

// refused checks that err blames the input and says each of the parts.
func refused(t testing.TB, err error, parts ...string) {
	t.Helper()
	if !errors.Is(err, invalid.Err) {
		t.Fatalf("got %v, want a refusal with %q", err, parts)
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			t.Errorf("%q lacks %q", err, part)
		}
	}
}

func gzipped(t testing.TB, content string) string {
	var b bytes.Buffer
	z := gzip.NewWriter(&b)
	_, err := z.Write([]byte(content))
	must(t, errors.Join(err, z.Close()))
	return b.String()
}

// spell joins a label's value for each row with "|".
func spell(l Label) string {
	var values []string
	for _, code := range l.Codes {
		values = append(values, l.Levels[code])
	}
	return strings.Join(values, "|")
}
