package knn

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/sneq/sneq/internal/numeric/par"
	"github.com/sneq/sneq/internal/numeric/simd"
)

// An Index searches a reference table that it loads by the block.
type Index struct {
	Kernels   simd.Kernels
	Pool      *par.Pool
	Cells     *Cells
	BlockRows int
	// Load returns a block from Cells.Pack. It is called often and concurrently, so it should cache.
	Load func(block int) (*Block, error)
}

// Queries are the rows to find neighbours for.
type Queries struct {
	Rows []float32
	// Self has the id of each query in the reference table, which is left out of its list.
	// It is nil for queries from another table.
	Self []int
}

// Lists are the K nearest rows of each query, nearest first, with their squared distances.
type Lists struct {
	K         int
	IDs       []uint32
	Distances []float32
}

// Cut shortens the lists, in place, to their k nearest.
func (l Lists) Cut(k int) Lists {
	n := len(l.IDs) / l.K
	for i := range n {
		copy(l.IDs[i*k:], l.IDs[i*l.K:][:k])
		copy(l.Distances[i*k:], l.Distances[i*l.K:][:k])
	}
	return Lists{k, l.IDs[:n*k], l.Distances[:n*k]}
}

// scanRows is the most rows in one call of the distance kernel, so that they stay in cache.
const scanRows = 8 * simd.Panel

// Search returns k neighbours for each query, from its budget nearest candidates by cell.
// Both the budget and the table must exceed k.
func (ix *Index) Search(ctx context.Context, q Queries, k, budget int) (Lists, error) {
	n := len(q.Rows) / ix.Cells.width
	lists := Lists{k, make([]uint32, n*k), make([]float32, n*k)}
	// More queries at a time share more of each cell's loading, until their candidates outgrow the cache.
	batch := min(256, max(par.Count(n, 2*ix.Pool.Threads()), 16))
	return lists, ix.Pool.Try(par.Count(n, batch), func(i int) error {
		s := searches.Get()
		defer searches.Put(s)
		s.start(ix, q, i*batch, min((i+1)*batch, n), k, min(budget, ix.Cells.rows()))
		defer func() { s.Index, s.queries = nil, Queries{} }()
		if err := s.run(ctx); err != nil {
			return err
		}
		for j := range s.best {
			b := &s.best[j]
			if b.n < k {
				return fmt.Errorf("query %d has only %d of %d neighbours at a finite distance", i*batch+j, b.n, k)
			}
			s.sorter.sort(s.Kernels, b)
			copy(lists.IDs[(i*batch+j)*k:], b.ids[:k])
			copy(lists.Distances[(i*batch+j)*k:], b.distances[:k])
		}
		return nil
	})
}

// A search is the state of one batch of queries.
type search struct {
	*Index
	queries   Queries
	k, budget int
	best      []best
	// askers lists the queries that probe each cell. The first wave has each query's very nearest
	// cells, whose rows set a limit that turns most of the second wave's away.
	askers    [2][][]uint8
	cells     best
	sorter    sorter
	distances []float32
	batch     [simd.Queries][]float32
}

var searches par.Scratch[search]

func (s *search) start(ix *Index, q Queries, lo, hi, k, budget int) {
	s.Index, s.k, s.budget = ix, k, budget
	s.queries = Queries{Rows: q.Rows[lo*ix.Cells.width : hi*ix.Cells.width]}
	if q.Self != nil {
		s.queries.Self = q.Self[lo:hi]
	}
	s.best = par.Resize(s.best, hi-lo)
	for i := range s.best {
		s.best[i].reset(2*k + 2 + scanRows)
	}
	for wave := range s.askers {
		s.askers[wave] = par.Resize(s.askers[wave], ix.Cells.count())
		for cell, askers := range s.askers[wave] {
			s.askers[wave][cell] = askers[:0]
		}
	}
	s.distances = par.Resize(s.distances, simd.Queries*max(scanRows, simd.Padded(ix.Cells.count())))
}

func (s *search) query(i int) []float32 { return s.queries.Rows[i*s.Cells.width:][:s.Cells.width] }

func (s *search) run(ctx context.Context) error {
	s.ask()
	var block *Block
	loaded := -1
	for _, wave := range s.askers {
		for cell, askers := range wave {
			// The cap stops a huge cell, such as many copies of one row, from making the search quadratic.
			lo := s.Cells.starts[cell]
			for hi := lo + min(s.Cells.size(cell), s.budget); lo < hi && len(askers) > 0; {
				if loaded != lo/s.BlockRows {
					loaded = lo / s.BlockRows
					err := ctx.Err()
					if err == nil {
						block, err = s.Load(loaded)
					}
					if err != nil {
						return err
					}
				}
				end := min(hi, (loaded+1)*s.BlockRows)
				s.scan(askers, lo, block.parts[cell-block.firstCell][:simd.Padded(end-lo)*s.Cells.width])
				lo = end
			}
		}
		for i := range s.best {
			s.best[i].tighten(s.Kernels, &s.sorter, s.k)
		}
	}
	return nil
}

// ask fills in the askers. An exact search takes every cell, and so ranks only those of the first wave.
func (s *search) ask() {
	ranked, exact := s.budget, s.budget == s.Cells.rows()
	if exact {
		ranked = min(2*s.k+1, s.budget)
	}
	s.eachProbe(ranked, func(query, cell, seen int) {
		askers := &s.askers[simd.Bit(seen > 2*s.k)][cell]
		*askers = append(*askers, uint8(query))
	})
	for cell := 0; exact && cell < s.Cells.count(); cell++ {
		for query := range s.best {
			if !slices.Contains(s.askers[0][cell], uint8(query)) {
				s.askers[1][cell] = append(s.askers[1][cell], uint8(query))
			}
		}
	}
}

// eachProbe visits each query's cells, nearest first, until they hold a budget of rows.
// It tells visit how many rows the query's earlier cells hold.
func (s *search) eachProbe(budget int, visit func(query, cell, seen int)) {
	n, m := len(s.best), simd.Padded(s.Cells.count())
	// reach is how far past its nearest cell a query's last one lay. The next query tries a little
	// more than that before it ranks every cell, which changes nothing but the time.
	reach := infinity
	for lo := 0; lo < n; lo += simd.Queries {
		for q := range s.batch {
			s.batch[q] = s.query(min(lo+q, n-1))
		}
		s.Kernels.Distances(s.distances, &s.batch, s.Cells.panels)
		for q := range min(simd.Queries, n-lo) {
			distances, rank, seen := s.distances[q*m:][:m], 0, 0
			least := s.Kernels.Min(distances)
			limit := min(least+1.3*reach, math.MaxFloat32)
			for wanted := 4 + 5*budget*s.Cells.count()/(4*s.Cells.rows()); seen < budget; wanted, limit = 2*wanted, math.MaxFloat32 {
				s.cells.reset(m)
				s.cells.limit = limit
				s.cells.offer(s.Kernels, distances, 0)
				s.cells.tighten(s.Kernels, &s.sorter, wanted)
				s.sorter.sort(s.Kernels, &s.cells)
				for ; rank < s.cells.n && seen < budget; rank++ {
					cell := int(s.cells.ids[rank])
					visit(lo+q, cell, seen)
					seen, reach = seen+s.Cells.size(cell), s.cells.distances[rank]-least
				}
				if s.cells.n < wanted && limit == math.MaxFloat32 {
					break // no other cell is at a finite distance
				}
			}
		}
	}
}

// scan offers the rows in panels, whose ids start at first, to each of the askers.
func (s *search) scan(askers []uint8, first int, panels []float32) {
	for run := range slices.Chunk(panels, scanRows*s.Cells.width) {
		m := len(run) / s.Cells.width
		for group := range slices.Chunk(askers, simd.Queries) {
			for q := range s.batch {
				s.batch[q] = s.query(int(group[min(q, len(group)-1)]))
			}
			s.Kernels.Distances(s.distances, &s.batch, run)
			for q, query := range group {
				distances, b := s.distances[q*m:][:m], &s.best[query]
				if s.queries.Self != nil {
					if self := s.queries.Self[query] - first; uint(self) < uint(m) {
						distances[self] = infinity
					}
				}
				b.offer(s.Kernels, distances, first)
				if b.n > 2*s.k+2 {
					b.tighten(s.Kernels, &s.sorter, s.k)
				}
			}
		}
		first += m
	}
}
