package coordinator_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/sneq/sneq/coordinator"
	"github.com/sneq/sneq/internal/invalid"
	"github.com/sneq/sneq/internal/job"
	"github.com/sneq/sneq/internal/storage/model"
)

func wantRefused(t *testing.T, c coordinator.Config, file []byte, rows coordinator.Input, flag string) {
	t.Helper()
	_, err := tryPlace(t, c, file, rows, job.Auto, model.DefaultMaxMissing)
	if !errors.Is(err, invalid.Err) || !strings.Contains(err.Error(), flag) {
		t.Errorf("the error is %v, and should name %s", err, flag)
	}
}

// wantSettled requires that rows get the right labels, and few flags, once their recipe is given.
func wantSettled(t *testing.T, c coordinator.Config, file []byte, rows coordinator.Input, recipe string) {
	t.Helper()
	placed, err := tryPlace(t, c, file, rows, recipe, 0)
	if err != nil {
		t.Fatal(err)
	}
	for row, code := range placed.Label.Codes {
		if int(code) != row%clusters {
			t.Fatalf("with --recipe %s, row %d has the label %d", recipe, row, code)
		}
	}
	wantFlagged(t, "with --recipe "+recipe, placed, 0, 0.12)
}

// intensities are as a cytometer gives them. Each blob is bright in its own markers, but the first is dim in all.
func intensities(rows int) table {
	m, random := table{width: 12}, rand.New(rand.NewPCG(5, 6))
	for i := range rows * m.width {
		level, blob := 2.0, i/m.width%clusters
		if blob > 0 && i%clusters == blob {
			level = 300
		}
		m.values = append(m.values, level*math.Exp(0.4*random.NormFloat64()))
	}
	return m
}

func everyFourth(first, rows int) (chosen []int) {
	for row := first; row < rows; row += clusters {
		chosen = append(chosen, row)
	}
	return chosen
}

func TestValuesOnAnotherScaleAreRefused(t *testing.T) {
	t.Parallel()
	old, raw := intensities(500).split(400)
	for recipe, prepare := range map[string]func(int, float64) float64{
		"arcsinh": func(_ int, v float64) float64 { return math.Asinh(v / 5) },
		"log1p":   func(_ int, v float64) float64 { return math.Log1p(v) },
	} {
		c := threads(2)(t, t.TempDir())
		ofRaw := modelOf(t, c, old, func(o *job.Options) { o.Recipe = recipe })
		wantRefused(t, c, ofRaw, raw.mapped(prepare), "--recipe none")
		wantSettled(t, c, ofRaw, raw.mapped(prepare), "none")

		ofPrepared := modelOf(t, c, old.mapped(prepare), func(*job.Options) {})
		wantRefused(t, c, ofPrepared, raw, "--recipe arcsinh, log1p")
		wantSettled(t, c, ofPrepared, raw, recipe)
		wantRefused(t, c, ofPrepared, raw.mapped(prepare).mapped(func(_ int, v float64) float64 { return v / 100 }), "--recipe none")

		for blob := range clusters {
			for _, rows := range [][]int{everyFourth(blob, 100), {blob}} {
				place(t, c, ofRaw, raw.rows(rows...))
				place(t, c, ofPrepared, raw.rows(rows...).mapped(prepare))
			}
		}
		place(t, c, ofRaw, raw.mapped(func(_ int, v float64) float64 { return 2 * v }))
		place(t, c, ofRaw, raw.mapped(func(_ int, v float64) float64 { return v / 2 }))
		shifted := raw.mapped(prepare).mapped(func(column int, v float64) float64 { return v + 20*float64(column) })
		wantFlagged(t, "a shifted batch", place(t, c, ofPrepared, shifted), 1, 1)
	}
}

func TestComponentsAtATenthOfTheirSizeAreRefused(t *testing.T) {
	t.Parallel()
	// They would all land in the middle, where the model has rows, and so would not be flagged.
	random, all := rand.New(rand.NewPCG(7, 8)), table{width: 20}
	for range 500 {
		size := math.Exp(0.6 * random.NormFloat64())
		for range all.width {
			all.values = append(all.values, size*random.NormFloat64())
		}
	}
	old, fresh := all.split(400)
	c := threads(2)(t, t.TempDir())
	file := modelOf(t, c, old, func(*job.Options) {})
	place(t, c, file, fresh)
	wantRefused(t, c, file, fresh.mapped(func(_ int, v float64) float64 { return v / 10 }), "--recipe none")
}

func TestCountsAndTheirLogarithmsAreNotMixed(t *testing.T) {
	t.Parallel()
	c, old, raw := threads(2)(t, t.TempDir()), drawCells(1, 300, 1000, 0, 1, 2, 3), drawCells(2, 100, 1000, 0, 1, 2, 3)
	ofCounts := modelOf(t, c, old, func(o *job.Options) { o.Genes, o.PCA = 200, 5 })
	wantRefused(t, c, ofCounts, logNormalised(raw), "--recipe none")
	wantSettled(t, c, ofCounts, logNormalised(raw), "none")

	ofLogs := modelOf(t, c, logNormalised(old), func(o *job.Options) { o.PCA = 5 })
	wantRefused(t, c, ofLogs, raw, "--recipe counts")
	wantSettled(t, c, ofLogs, raw, "counts")
}

func TestAModelOfFormat1KnowsItsScaleAndSaysThatItIsOld(t *testing.T) {
	file, err := os.ReadFile("../schemas/testdata/model-1.sneq")
	if err != nil {
		t.Fatal(err)
	}
	c, rows := threads(1)(t, t.TempDir()), table{width: 4}
	for i := range 12 {
		rows.values = append(rows.values, float64(i%5), float64(i%7), float64(i%4), 1.5)
		rows.values[4*i+i%3] += 20
	}
	notes := place(t, c, file, rows).Report.Notes
	if !slices.ContainsFunc(notes, func(note string) bool { return strings.Contains(note, "format 1, whose flag is weaker") }) {
		t.Errorf("the notes are %q", notes)
	}
	wantRefused(t, c, file, rows.mapped(func(_ int, v float64) float64 { return 100 * v }), "--recipe none")
}

func TestMissingColumnsAreWeighedByWhatTheyCarry(t *testing.T) {
	t.Parallel()
	components := blobs(400, 50).mapped(func(column int, v float64) float64 { return v / math.Sqrt(float64(1+column)) })
	old, fresh := components.split(300)
	for _, pca := range []int{0, 20} {
		c := threads(2)(t, t.TempDir())
		file := modelOf(t, c, old.named("PC"), func(o *job.Options) { o.PCA = pca })
		tail := fresh.named("PC").columns(func(column int) bool { return column >= 10 })
		wantRefused(t, c, file, tail, "--max-missing")
		if _, err := tryPlace(t, c, file, tail, job.Auto, 0.9); err != nil {
			t.Error(err)
		}
		for _, kept := range []int{40, 35} {
			placed := place(t, c, file, fresh.named("PC").columns(func(column int) bool { return column < kept }))
			if len(placed.Report.MissingColumns) != 50-kept {
				t.Errorf("the missing columns are %v", placed.Report.MissingColumns)
			}
		}
	}
}

func TestGenesMatchByIDOrBySymbol(t *testing.T) {
	t.Parallel()
	old, fresh := blobs(140, 6).split(100)
	ids, symbols := numbered("ENSG0000000000", 6), numbered("CD", 6)
	c := threads(2)(t, t.TempDir())
	for _, pair := range [][2]namedTable{
		{{table: old, names: ids}, {table: fresh, names: symbols, aliases: ids}},
		{{table: old, names: symbols, aliases: ids}, {table: fresh, names: ids}},
		{{table: old, names: symbols, aliases: ids}, {table: fresh, names: symbols}},
	} {
		wantSettled(t, c, modelOf(t, c, pair[0], func(*job.Options) {}), pair[1], job.Auto)
	}
}
