package worker

import (
	"context"
	"fmt"

	"github.com/sneq/sneq/internal/affinity"
	"github.com/sneq/sneq/internal/force"
	"github.com/sneq/sneq/internal/shard"
	"github.com/sneq/sneq/internal/simd"
	"github.com/sneq/sneq/internal/task"
)

func (w *work) edges(ctx context.Context, p task.Table, block int) (*force.Edges, error) {
	return cached(ctx, w.cache, blocksOfP, fmt.Sprint(p, block), func() (*force.Edges, error) {
		rows := shard.Affinities{First: p.First(block)}
		if err := p.Get(ctx, w.reread, block, &rows); err != nil {
			return nil, err
		}
		if err := inRange(p.Object(block), rows.Columns, 0, p.Rows); err != nil {
			return nil, err
		}
		return force.NewEdges(w.pool, affinity.Rows(rows), p.Rows), nil
	})
}

// forces sums each block on its own, so the bytes do not depend on how blocks are grouped.
func (w *work) forces(ctx context.Context, f task.Forces, y []float32, sums *task.Sums) error {
	sums.Resize(f)
	kernels := force.WithTail(w.kernels, f.Tail)
	var sources []simd.Source
	if f.Exact {
		sources = force.Sources(nil, y, f.Dims)
	}
	return w.pool.Try(f.End-f.First, func(i int) error {
		block := f.First + i
		edges, err := w.edges(ctx, f.P, block)
		if err != nil {
			return err
		}
		_, part := sums.Part(f, block, block+1)
		if f.Cost {
			part.Cost[0] = edges.Cost(kernels, w.pool, y, f.Dims)
		} else {
			edges.Attract(kernels, w.pool, part.Attraction, y, f.Dims)
		}
		if f.Exact {
			part.Z[0] = force.Exact(kernels, w.pool, part.Repulsion, sources, f.Dims, f.P.First(block))
		}
		return ctx.Err()
	})
}
