package cli

import (
	"os"
	"strings"
	"testing"
)

func TestNoOutputReplacesARedirectedStream(t *testing.T) {
	t.Chdir(t.TempDir())
	const table = "a,b\n1,2\n3,5\n8,1\n"
	for _, c := range []struct{ file, command string }{
		{"in.csv", "embed - -o in.csv"},
		{"in.csv", "embed - --report ./in.csv"},
		{"in.csv", "embed in.csv -o -"},
		{"in.csv", "embed - -o -"},
		{"in.csv", "transform m.sneq - -o in.csv"},
		{"scores.csv", "sweep - -o ."},
		{"in.svg", "plot - -o in.svg"},
	} {
		if err := os.WriteFile(c.file, []byte(table), 0o600); err != nil {
			t.Fatal(err)
		}
		redirected, err := os.OpenFile(c.file, os.O_RDWR|os.O_APPEND, 0)
		if err != nil {
			t.Fatal(err)
		}
		var stderr strings.Builder
		code := Main(t.Context(), strings.Fields(c.command), redirected, redirected, &stderr)
		_ = redirected.Close()
		left, _ := os.ReadFile(c.file)
		if code != exitInvalid || !strings.Contains(stderr.String(), "is an input") || string(left) != table {
			t.Errorf("sneq %s exits %d, leaves %q, and says %s", c.command, code, left, &stderr)
		}
	}
}
