package knn

import (
	"math"
	"slices"
	"testing"

	"github.com/sneq/sneq/internal/numeric/par"
	"github.com/sneq/sneq/internal/numeric/simd"
)

func TestCodesKeepTheDistances(t *testing.T) {
	const n, k = 900, 20
	far := blobs(1, n, 7, 1e-6)
	for i := range far { // groups that are thousands of their own widths apart, and far from the origin
		far[i] += float32(3000 * (1 + i/7%5))
	}
	for name, rows := range map[string][]float32{
		"overlapping": blobs(1, n, 7, 1e-6), "far apart": far, "an outlier": append(blobs(1, n-1, 7, 1e-6), 1e3, 0, 0, 0, 0, 0, 0),
	} {
		eachSet(t, func(t *testing.T, kernels simd.Kernels) {
			tb := newTable(t, kernels, 2, rows, 7, 30, 128).quick()
			q := tb.own(0, 3)
			got, want := tb.search(t, q, k, n), bruteForce(tb.rows, 7, q, k)
			var off float64
			for e, d := range want.Distances {
				off += math.Abs(float64(got.Distances[e]/d-1)) / float64(len(want.Distances))
			}
			if share := shared(got, want); share < 0.99 || off > 0.002 {
				t.Errorf("%s: %.3f of the neighbours are found, at distances that are off by %.2g", name, share, off)
			}
		})
	}
}

func TestAQuickSearchFindsCopiesOfARow(t *testing.T) {
	tb := newTable(t, simd.Available()[0], 2, slices.Repeat(blobs(1, 6, 5, 1e-6), 100), 5, 9, 128).quick()
	for e, id := range tb.search(t, tb.own(0, 1), 30, 300).IDs {
		if row := e / 30; int(id) == row || !slices.Equal(tb.rows[row*5:][:5], tb.rows[int(id)*5:][:5]) {
			t.Fatalf("row %d has row %d as a neighbour", row, id)
		}
	}
}

// With so many cells a query ranks only those around its own.
func TestQuickRecallWithAShortlist(t *testing.T) {
	const n, width, k = 14_000, 6, 10
	tb := newTable(t, simd.Available()[0], 2, blobs(1, n, width, 1e-6), width, 2*leastShortlist+200, 1024).quick()
	trial, q := tb.own(0, 50), tb.own(1, 50)
	budget := tb.Budget(trial, bruteForce(tb.rows, width, trial, k))
	if got := shared(tb.search(t, q, k, budget), bruteForce(tb.rows, width, q, k)); got < goodRecall-0.02 || budget > quickBudget*k {
		t.Errorf("%d candidates find %.3f of the neighbours", budget, got)
	}
}

func TestOutlyingRowsSearchFurther(t *testing.T) {
	const n, width, k, budget = 4000, 20, 10, 200
	rows := blobs(1, n, width, 1e-6)
	for i := 0; i < n; i += n / 12 { // a rare type, which differs in one column
		rows[i*width+width-1] += 9
	}
	tb := newTable(t, simd.Available()[0], 2, rows, width, 30, 1024)
	var rare Queries
	for row := range n {
		if tb.rows[row*width+width-1] > 6 {
			rare.Rows, rare.Self = append(rare.Rows, tb.rows[row*width:][:width]...), append(rare.Self, row)
		}
	}
	exact := bruteForce(tb.rows, width, rare, k)
	plain, quick := shared(tb.search(t, rare, k, budget), exact), shared(tb.quick().search(t, rare, k, budget), exact)
	if quick < plain+0.1 {
		t.Errorf("the rare rows find %.2f of their neighbours, and %.2f on the plain budget", quick, plain)
	}
}

func TestSplitGivesARareTypeACellOfItsOwn(t *testing.T) {
	const n, width, types, each = 3000, 20, 6, 3
	rows := blobs(1, n, width, 1e-6)
	for kind := range types {
		rare := slices.Clone(rows[kind*width:][:width])
		rare[kind] += 12
		for i := range each {
			rare[width-1-i]++
			rows = append(rows, rare...)
		}
	}
	centres, nearest, err := Split(t.Context(), simd.Available()[0], par.NewPool(2), rows, width)
	if err != nil {
		t.Fatal(err)
	}
	sizes := SortByCell(slices.Clone(nearest), len(centres)/width)
	for cells := range slices.Chunk(nearest[n:], each) {
		if slices.Min(cells) != slices.Max(cells) || sizes[cells[0]] != each {
			t.Errorf("a rare type is in the cells %v, of which the first has %d rows", cells, sizes[cells[0]])
		}
	}
}

func TestWildRowsLeaveTheOtherRowsCellsSmallAndPrecise(t *testing.T) {
	const n, width = 4000, 40
	for _, wildEvery := range []int{1000, 50, 10} {
		rows := blobs(1, n, width, 1e-6)
		for i := 0; i < n; i += wildEvery {
			rows[i*width+i/wildEvery%width] += float32(1e5 * (1 + i/wildEvery%7))
		}
		centres, nearest, err := Split(t.Context(), simd.Available()[0], par.NewPool(2), rows, width)
		if err != nil {
			t.Fatal(err)
		}
		far := 0
		for i, cell := range nearest {
			far += simd.Bit(i%wildEvery != 0 && slices.Max(centres[int(cell)*width:][:width]) > 100)
		}
		if largest := slices.Max(SortByCell(nearest, len(centres)/width)); far > 0 || largest > 4*quickCellRows {
			t.Errorf("with one wild row in %d, %d others have a far centre, and a cell has %d rows", wildEvery, far, largest)
		}
	}
}

func TestSplitMakesEvenCellsAboutTheirMeans(t *testing.T) {
	rows := blobs(1, 1500, 4, fine)
	centres, nearest, err := Split(t.Context(), simd.Available()[0], par.NewPool(2), rows, 4)
	if err != nil {
		t.Fatal(err)
	}
	means := slices.Clone(centres)
	Improve(means, rows, 4, nearest)
	cost := func(cells []uint32) (sum float32) {
		for i, v := range rows {
			d := v - centres[int(cells[i/4])*4+i%4]
			sum += d * d
		}
		return sum
	}
	own, least := cost(nearest), cost(bruteForce(centres, 4, Queries{Rows: rows}, 1).IDs)
	if !slices.Equal(means, centres) || own > 1.1*least {
		t.Errorf("the centres are not their cells' means, or the cells cost %g where the nearest would cost %g", own, least)
	}
	if largest := slices.Max(SortByCell(nearest, len(centres)/4)); largest > 2*quickCellRows {
		t.Errorf("a cell has %d rows", largest)
	}
}
