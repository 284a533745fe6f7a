package dataset

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"

	"github.com/sneq/sneq/internal/invalid"
	"github.com/sneq/sneq/internal/numeric/matrix"
)

func sourceOf(ctx context.Context, name, content string) *source {
	return newSource(ctx, name, strings.NewReader(content), int64(len(content)))
}

func discard(matrix.Row) error { return nil }

// collect returns an emitFunc that appends to rows in dense form, and refuses a row that breaks the contract.
func collect(rows *[][]float64) emitFunc {
	return func(row matrix.Row) error {
		for e := 1; e < len(row.Columns); e++ {
			if row.Columns[e-1] >= row.Columns[e] {
				return fmt.Errorf("the columns %v do not increase", row.Columns)
			}
		}
		dense := matrix.New(row.Width, false)
		dense.Append(row)
		*rows = append(*rows, dense.Values)
		return nil
	}
}

func readString(name, content string, opts Options) (table *Table, rows [][]float64, err error) {
	if err = opts.validate(); err == nil {
		table, err = readTable(sourceOf(context.Background(), name, content), opts, collect(&rows))
	}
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
