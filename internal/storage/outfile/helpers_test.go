package outfile

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/sneq/sneq/internal/invalid"
)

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
