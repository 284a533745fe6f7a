package task

import (
	"github.com/sneq/sneq/internal/par"
	"github.com/sneq/sneq/internal/store"
)

// Forces asks for one round of sums over the blocks of P from First up to End.
type Forces struct {
	Kernels string `json:"kernels"`
	P       Table  `json:"p"`
	First   int    `json:"first"`
	End     int    `json:"end"`
	Dims    int    `json:"dims"`
	// Tail is the α of the map's kernel.
	Tail float64 `json:"tail"`
	// Exact asks for the repulsion and Z as well, pair by pair.
	Exact bool `json:"exact,omitempty"`
	// Cost asks for the cost in place of the attraction.
	Cost bool `json:"cost,omitempty"`
}

// Sums answer a Forces. The parts that were not asked for are empty.
type Sums struct {
	// Attraction and Repulsion have a row for each row of the blocks, as package force defines them.
	Attraction, Repulsion []float32
	// Z and Cost have each block's share.
	Z, Cost []float64
	Traffic store.Traffic
}

// Resize makes room for the answer to f.
func (s *Sums) Resize(f Forces) {
	blocks, values := f.End-f.First, (f.P.First(f.End)-f.P.First(f.First))*f.Dims
	s.Attraction, s.Repulsion, s.Z, s.Cost, s.Traffic = s.Attraction[:0], s.Repulsion[:0], s.Z[:0], s.Cost[:0], store.Traffic{}
	if f.Cost {
		s.Cost = par.Resize(s.Cost, blocks)
	} else {
		s.Attraction = par.Resize(s.Attraction, values)
	}
	if f.Exact {
		s.Repulsion, s.Z = par.Resize(s.Repulsion, values), par.Resize(s.Z, blocks)
	}
}

// Part narrows f, and the sums that answer it, to the blocks from first up to end.
func (s *Sums) Part(f Forces, first, end int) (Forces, Sums) {
	offset := f.P.First(f.First)
	lo, hi := (f.P.First(first)-offset)*f.Dims, (f.P.First(end)-offset)*f.Dims
	part := Sums{
		Attraction: cut(s.Attraction, lo, hi), Repulsion: cut(s.Repulsion, lo, hi),
		Z: cut(s.Z, first-f.First, end-f.First), Cost: cut(s.Cost, first-f.First, end-f.First),
	}
	f.First, f.End = first, end
	return f, part
}

func cut[T any](s []T, lo, hi int) []T {
	if len(s) == 0 {
		return nil
	}
	return s[lo:hi]
}
