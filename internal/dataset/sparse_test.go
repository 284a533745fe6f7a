package dataset

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/sneq/sneq/internal/numeric/matrix"
)

func vectorOf(values ...float64) vector {
	return vector{int64(len(values)), func(dst []float64, from int64) error {
		copy(dst, values[from:][:len(dst)])
		return nil
	}}
}

// The lines are unsorted, repeat their indices, and cross the runs that the vectors are read in.
func TestCompressedMatchesADenseSum(t *testing.T) {
	const lines, width = 7, 50
	r := rand.New(rand.NewPCG(1, 2))
	offsets, indices, values := []float64{0}, []float64{}, []float64{}
	want := make([][]float64, lines)
	for i, count := range [lines]int{0, 3, 2*runValues + 5, 0, runValues - 8, width, 0} {
		want[i] = make([]float64, width)
		for range count {
			j, v := r.IntN(width), r.NormFloat64()
			indices, values, want[i][j] = append(indices, float64(j)), append(values, v), want[i][j]+v
		}
		offsets = append(offsets, float64(len(values)))
	}
	c := compressed{shape{"m", lines, width}, false, vectorOf(offsets...), vectorOf(indices...), vectorOf(values...)}
	var rows, columns [][]float64
	must(t, c.emitRows(t.Context(), collect(&rows)))
	equal(t, "rows", rows, want)
	c.shape, c.byColumn = c.transposed(), true
	must(t, c.emitRows(t.Context(), collect(&columns)))
	equal(t, "columns", len(columns), width)
	for j, column := range columns {
		for i, v := range column {
			equal(t, "transposed value", v, want[i][j])
		}
	}
}

func TestCorruptCompressedIsRefused(t *testing.T) {
	for says, spoil := range map[string]func(*compressed){
		"offset 1 is -1":   func(c *compressed) { c.offsets = vectorOf(0, -1, 2, 3) },
		"offset 2 is 1":    func(c *compressed) { c.offsets = vectorOf(0, 2, 1, 3) },
		"offset 0 is 1":    func(c *compressed) { c.offsets = vectorOf(1, 1, 2, 3) },
		"offset 3 is 2":    func(c *compressed) { c.offsets = vectorOf(0, 1, 2, 2) },
		"is 4294967296":    func(c *compressed) { c.offsets = vectorOf(0, 1<<32, 2, 3) },
		"3 offsets":        func(c *compressed) { c.offsets = vectorOf(0, 1, 3) },
		"2 indices":        func(c *compressed) { c.indices = vectorOf(0, 1) },
		"the index 3":      func(c *compressed) { c.indices = vectorOf(0, 3, 1) },
		"the index -1":     func(c *compressed) { c.indices = vectorOf(0, -1, 1) },
		"row 2, column 2":  func(c *compressed) { c.values = vectorOf(1, math.NaN(), 1) },
		"only 3 values":    func(c *compressed) { c.rows = 1e9 },
		"and the limit is": func(c *compressed) { c.rows = 1e12 },
	} {
		for _, byColumn := range []bool{false, true} {
			c := compressed{shape{"m", 3, 3}, byColumn, vectorOf(0, 1, 2, 3), vectorOf(0, 1, 2), vectorOf(5, 6, 7)}
			spoil(&c)
			refused(t, c.emitRows(t.Context(), discard), says)
		}
	}
}

func TestSelecting(t *testing.T) {
	var rows [][]float64
	emit := selecting(collect(&rows), []int{3, 0}, 4)
	must(t, emit.dense([]float64{1, 2, 3, 4}))
	must(t, emit(matrix.Row{Width: 4, Columns: []uint32{0, 1, 3}, Values: []float64{5, 6, 7}}))
	must(t, emit(matrix.Row{Width: 4, Columns: []uint32{0, 2}, Values: []float64{8, 9}}))
	equal(t, "rows", rows, [][]float64{{4, 1}, {7, 5}, {0, 8}})
}

func TestChooseGenes(t *testing.T) {
	g := geneList{
		names:   []string{"A", "A", "A-1", "B", "CD3"},
		types:   append(slices.Repeat([]string{geneExpression}, 4), "Antibody Capture"),
		genomes: []string{"hg19", "hg19", "hg19", "mm10", ""},
	}
	for _, c := range []struct {
		opts Options
		want []string
	}{
		{Options{Genomes: []string{"hg19"}}, []string{"A", "A-2", "A-1"}},
		{Options{Genomes: []string{"MM10"}, FeatureTypes: []string{"all"}}, []string{"B", "CD3"}},
		{Options{FeatureTypes: []string{"antibody capture"}}, []string{"CD3"}},
	} {
		var table Table
		_, err := g.choose("f", c.opts, &table)
		must(t, err)
		equal(t, "features", table.Features, c.want)
	}
	for says, opts := range map[string]Options{
		"choose one with --genome":      {},
		`choose from "hg19", "mm10"`:    {Genomes: []string{"hg19", "rat"}},
		`choose from "Gene Expression"`: {FeatureTypes: []string{"Peaks"}},
	} {
		_, err := g.choose("f", opts, &Table{})
		refused(t, err, says)
	}
}
