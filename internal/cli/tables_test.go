package cli

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/sneq/sneq/internal/job"
)

// A sheet is a table of text, whose first line is its header. Row i of a made-up one has type i % types.
type sheet [][]string

const types = 4

func numbered(stem string, n int) (names []string) {
	for i := range n {
		names = append(names, fmt.Sprint(stem, i))
	}
	return names
}

func newSheet(names []string, rows int, value func(row, column int) float64) sheet {
	s := sheet{names}
	for i := range rows {
		line := make([]string, len(names))
		for j := range line {
			line[j] = strconv.FormatFloat(value(i, j), 'g', 8, 64)
		}
		s = append(s, line)
	}
	return s
}

// markers has 200 rows of 12 columns, in which the types lie well apart.
func markers(seed uint64) sheet {
	r := rand.New(rand.NewPCG(seed, 1))
	names := strings.Fields("CD3 CD4 CD8 CD14 CD16 CD19 CD20 CD25 CD27 CD38 CD45 CD56")
	return newSheet(names, 200, func(i, j int) float64 { return r.NormFloat64() + float64(6*((i+j)%types/3)) })
}

// counts has rows of 300 genes, whose depth varies.
func counts(seed uint64, rows int, depth func(row int) float64) sheet {
	r := rand.New(rand.NewPCG(seed, 2))
	levels := rand.New(rand.NewPCG(0, 3))
	means := make([]float64, 300)
	for j := range means {
		means[j] = math.Exp(1.5*levels.NormFloat64() - 0.5)
	}
	return newSheet(numbered("Gn", len(means)), rows, func(i, j int) float64 {
		mean := means[j] * depth(i)
		if j%20 == i%types {
			mean *= 8
		}
		return distuv.Poisson{Lambda: mean, Src: r}.Rand()
	})
}

func cells(seed uint64) sheet {
	return counts(seed, 160, func(row int) float64 { return 0.4 + float64(row%7)/2 })
}

func barcode(i int) string {
	r, bases := rand.New(rand.NewPCG(uint64(i), 4)), make([]byte, 16)
	for k := range bases {
		bases[k] = "ACGT"[r.IntN(4)]
	}
	return string(bases) + "-1"
}

// with returns the sheet with a new first column.
func (s sheet) with(name string, cell func(row int) any) sheet {
	wider := sheet{append([]string{name}, s[0]...)}
	for i, line := range s[1:] {
		wider = append(wider, append([]string{fmt.Sprint(cell(i))}, line...))
	}
	return wider
}

func (s sheet) withBarcodes() sheet { return s.with("", func(i int) any { return barcode(i) }) }

func (s sheet) named(names []string) sheet { return append(sheet{names}, s[1:]...) }

// changed returns a sheet of numbers with each one changed.
func (s sheet) changed(change func(row, column int, v float64) float64) sheet {
	return newSheet(s[0], len(s)-1, func(i, j int) float64 {
		v, _ := strconv.ParseFloat(s[i+1][j], 64)
		return change(i, j, v)
	})
}

func (s sheet) transposed() sheet {
	turned := make(sheet, len(s[0]))
	for _, line := range s {
		for j, cell := range line {
			turned[j] = append(turned[j], cell)
		}
	}
	return turned
}

func (s sheet) column(name string) []string {
	if j := slices.Index(s[0], name); j >= 0 {
		return s.transposed()[j][1:]
	}
	return nil
}

// A lab runs the command in a folder of its own.
type lab struct {
	*testing.T
	dir string
}

func newLab(t *testing.T) lab { return lab{t, t.TempDir()} }

func (l lab) path(name string) string { return filepath.Join(l.dir, name) }

func (l lab) save(name string, s sheet) string {
	var text bytes.Buffer
	l.check(csv.NewWriter(&text).WriteAll(s))
	l.check(os.WriteFile(l.path(name), text.Bytes(), 0o600))
	return l.path(name)
}

func (l lab) check(err error) {
	l.Helper()
	if err != nil {
		l.Fatal(err)
	}
}

func (l lab) run(args ...string) (code int, said string) {
	var stderr bytes.Buffer
	code = Main(l.Context(), append(args, "--store", l.path("store")), nil, &stderr, &stderr)
	return code, stderr.String()
}

// An outcome is what a run left. Its iterations are few, unless the arguments say otherwise.
type outcome struct {
	sheet
	job.Report
	said string
}

func (l lab) embed(args ...string) (o outcome) {
	l.Helper()
	if !slices.Contains(args, "--iterations") {
		args = append(args, "--iterations", "6")
	}
	code, said := l.run(append([]string{"embed", "-o", l.path("map.csv"), "--report", l.path("report.json")}, args...)...)
	if code != 0 {
		l.Fatalf("%v exits %d: %s", args, code, said)
	}
	text, err := os.ReadFile(l.path("map.csv"))
	l.check(err)
	o.sheet, err = csv.NewReader(bytes.NewReader(text)).ReadAll()
	l.check(err)
	text, err = os.ReadFile(l.path("report.json"))
	l.check(err)
	l.check(json.Unmarshal(text, &o.Report))
	o.said = said
	return o
}

// refuses wants exit 3 and a message with all the words, from an empty store and again from the store.
func (l lab) refuses(args []string, words ...string) {
	l.Helper()
	for range 2 {
		code, said := l.run(append([]string{"embed", "-q", "-o", l.path("refused.csv")}, args...)...)
		if code != exitInvalid || slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(said, word) }) {
			l.Fatalf("%v exits %d with %q; want 3 with %q", args, code, said, words)
		}
	}
}

func (l lab) sameMap(got, want outcome) {
	l.Helper()
	for _, axis := range []string{"tsne1", "tsne2"} {
		if !slices.Equal(got.column(axis), want.column(axis)) {
			l.Fatalf("the map is not the clean table's: it is of %d × %d by the recipe %s, and that of %d × %d by %s",
				got.Rows, got.Columns, got.Options.Recipe, want.Rows, want.Columns, want.Options.Recipe)
		}
	}
}

// notes wants some words both printed and in the report.
func (l lab) notes(o outcome, words string) {
	l.Helper()
	if !strings.Contains(o.said, words) || !strings.Contains(strings.Join(o.Notes, "\n"), words) {
		l.Errorf("%q is not both printed and reported: %s", words, o.said)
	}
}

// agreement is the share of rows whose nearest on the map has their type.
func (o outcome) agreement() float64 {
	var points []complex128
	ys := o.column("tsne2")
	for i, cell := range o.column("tsne1") {
		x, _ := strconv.ParseFloat(cell, 64)
		y, _ := strconv.ParseFloat(ys[i], 64)
		points = append(points, complex(x, y))
	}
	alike := 0
	for i, p := range points {
		nearest, least := 0, math.Inf(1)
		for j, q := range points {
			if d := math.Hypot(real(p-q), imag(p-q)); j != i && d < least {
				nearest, least = j, d
			}
		}
		if nearest%types == i%types {
			alike++
		}
	}
	return float64(alike) / float64(len(points))
}
