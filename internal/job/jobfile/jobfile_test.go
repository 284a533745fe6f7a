package jobfile

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/sneq/sneq/internal/invalid"
)

func read(t *testing.T, text string) (string, error) {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	for _, name := range []string{Flag, "output", "id-column", "pca", "plot", "early-exaggeration", "late-exaggeration"} {
		flags.String(name, "", "")
	}
	flags.Bool("quiet", false, "")
	flags.StringArray("drop", nil, "")
	path := filepath.Join(t.TempDir(), "job.yaml")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	settings, err := Form{"sneq embed", flags, []string{"input"}}.Read(path)
	var got string
	for _, s := range settings {
		got += fmt.Sprintf("%s%q", s.Key, s.Values)
	}
	return got, err
}

func TestValuesStayAsWritten(t *testing.T) {
	for text, want := range map[string]string{
		"id-column: 007\ndrop: [no, 1e3, a b]":   `id-column["007"]drop["no" "1e3" "a b"]`,
		"quiet: on\noutput: 2026-01-02":          `quiet["true"]output["2026-01-02"]`,
		"\ufeff---\r\npca: 5 # few\r\n---\r\n":   `pca["5"]`,
		"\xff\xfep\x00c\x00a\x00:\x00 \x005\x00": `pca["5"]`,
		`{"input": ["a", "b"], "version": 1}`:    `input["a" "b"]version["1"]`,
		"id-column: &id cell\ndrop: [*id]":       `id-column["cell"]drop["cell"]`,
	} {
		if got, err := read(t, text); got != want || err != nil {
			t.Errorf("%q gives %s and %v, not %s", text, got, err, want)
		}
	}
}

func TestMistakesAreRefusedByLine(t *testing.T) {
	for text, want := range map[string]string{
		"pca: 1\nlate_exaggeration: 2": `line 2: "late_exaggeration" is not a key of sneq embed; the nearest is "late-exaggeration"`,
		"--Output: a":                  `the nearest is "output"`,
		"":                             "has no settings",
		"inputs: a":                    `the nearest is "input"`,
		"config: other.yaml":           `"config" is not a key`,
		"new: 1\nversion: 2":           `line 2: the version is "2"`,
		"pca: 1\npca: 2":               "line 2: pca is also on line 1",
		"plot: [a, b]":                 "line 1: plot takes one value",
		"plot:":                        "line 1: plot has no value",
		"output: {date}":               "in quotes if it starts with {",
		"output: {date}.csv":           "quote a value that starts with",
		"drop: &a [*a]":                "cannot have keys or lists within it",
		"pca: 1\n---\npca: 2":          "line 3: a second document",
		"pca = 1":                      "line 1: this is not a key and its value",
		strings.Repeat("#", 2<<20):     "over 1 MiB",
	} {
		if _, err := read(t, text); !errors.Is(err, invalid.Err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q gives %v, not %s", text, err, want)
		}
	}
}
