package knn

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/sneq/sneq/internal/numeric/par"
	"github.com/sneq/sneq/internal/numeric/simd"
)

func eachSet(t *testing.T, body func(t *testing.T, k simd.Kernels)) {
	for _, k := range simd.Available() {
		t.Run(k.Name(), func(t *testing.T) { body(t, k) })
	}
}

// blobs returns five overlapping Gaussians, rounded to multiples of step. With a step that is a power
// of two, float32 sums their distances exactly, so every kernel set must agree with brute force.
func blobs(seed uint64, n, width int, step float64) []float32 {
	rng, rows := rand.New(rand.NewPCG(seed, 1)), make([]float32, n*width)
	for i := range rows {
		centre := 2 * simd.Bit(i/width%5 == i%width%5)
		rows[i] = float32(math.Round((float64(centre)+rng.NormFloat64())/step) * step)
	}
	return rows
}

// A table is an index, with its rows in cell order.
type table struct {
	*Index
	rows []float32
}

func newTable(t *testing.T, k simd.Kernels, threads int, rows []float32, width, cells, blockRows int) table {
	t.Helper()
	pool := par.NewPool(threads)
	centres := Seed(rows, width, cells)
	for range Rounds {
		nearest, err := Assign(t.Context(), k, pool, rows, centres, width)
		if err != nil {
			t.Fatal(err)
		}
		Improve(centres, rows, width, nearest)
	}
	centres = Order(centres, width)
	nearest, err := Assign(t.Context(), k, pool, rows, centres, width)
	if err != nil {
		t.Fatal(err)
	}
	members, sizes := make([][]float32, len(centres)/width), make([]int64, len(centres)/width)
	for i, cell := range nearest {
		members[cell] = append(members[cell], rows[i*width:][:width]...)
		sizes[cell]++
	}
	sorted, c := slices.Concat(members...), NewCells(centres, sizes)
	var blocks []*Block
	for block := range slices.Chunk(sorted, blockRows*width) {
		blocks = append(blocks, c.Pack(len(blocks)*blockRows, block))
	}
	load := func(block int) (*Block, error) { return blocks[block], nil }
	return table{&Index{Kernels: k, Pool: pool, Cells: c, BlockRows: blockRows, Load: load}, sorted}
}

// quick returns the same table for a quick search.
func (tb table) quick() table {
	var blocks []*Block
	for block := range slices.Chunk(tb.rows, tb.BlockRows*tb.Cells.width) {
		blocks = append(blocks, tb.Cells.Encode(tb.Kernels, len(blocks)*tb.BlockRows, block))
	}
	ix := *tb.Index
	ix.Quick, ix.Load = true, func(block int) (*Block, error) { return blocks[block], nil }
	return table{&ix, tb.rows}
}

// shared returns the share of the exact neighbours that were found.
func shared(found, exact Lists) (share float64) {
	for e, id := range found.IDs {
		share += float64(simd.Bit(slices.Contains(exact.IDs[e/exact.K*exact.K:][:exact.K], id)))
	}
	return share / float64(len(exact.IDs))
}

// own returns every step-th row from first as a query.
func (tb table) own(first, step int) (q Queries) {
	for row := first; row < tb.Cells.rows(); row += step {
		q.Rows, q.Self = append(q.Rows, tb.rows[row*tb.Cells.width:][:tb.Cells.width]...), append(q.Self, row)
	}
	return q
}

func (tb table) search(t *testing.T, q Queries, k, budget int) Lists {
	t.Helper()
	lists, err := tb.Search(t.Context(), q, k, budget)
	if err != nil {
		t.Fatal(err)
	}
	return lists
}

func bruteForce(rows []float32, width int, q Queries, k int) Lists {
	lists, keys := Lists{K: k}, []uint64{}
	for i := range len(q.Rows) / width {
		keys = keys[:0]
		for j := range len(rows) / width {
			var sum float32
			for c, v := range q.Rows[i*width:][:width] {
				sum += (v - rows[j*width+c]) * (v - rows[j*width+c])
			}
			if q.Self == nil || q.Self[i] != j {
				keys = append(keys, uint64(math.Float32bits(sum))<<32|uint64(j))
			}
		}
		slices.Sort(keys)
		for _, key := range keys[:k] {
			lists.IDs, lists.Distances = append(lists.IDs, uint32(key)), append(lists.Distances, math.Float32frombits(uint32(key>>32)))
		}
	}
	return lists
}

func equal(a, b Lists) bool {
	return a.K == b.K && slices.Equal(a.IDs, b.IDs) && slices.Equal(a.Distances, b.Distances)
}
