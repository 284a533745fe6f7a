package worker

import (
	"context"
	"fmt"

	"github.com/sneq/sneq/internal/numeric/affinity"
	"github.com/sneq/sneq/internal/numeric/descent"
	"github.com/sneq/sneq/internal/numeric/force"
	"github.com/sneq/sneq/internal/numeric/knn"
	"github.com/sneq/sneq/internal/numeric/par"
	"github.com/sneq/sneq/internal/storage/shard"
	"github.com/sneq/sneq/internal/task"
)

// A loadedMap is a model's map, ready for rows to be placed on.
type loadedMap struct {
	shard.Known
	field *force.Field
}

func (m *loadedMap) Bytes() int { return 4*(len(m.Y)+len(m.Reach)+len(m.Codes)) + m.field.Bytes() }

func (w *work) place(ctx context.Context, t *task.Place, block int) error {
	m, err := cached(ctx, w.cache, lookupTables, fmt.Sprint(t.Known, w.kernels.Name(), t.Tail), func() (*loadedMap, error) {
		m := &loadedMap{}
		if err := shard.Get(ctx, w.store, t.Known, &m.Known); err != nil {
			return nil, err
		}
		m.field = force.NewField(force.WithTail(w.kernels, t.Tail), w.pool, m.Y, m.Dims)
		return m, nil
	})
	if err != nil {
		return err
	}
	var lists shard.Neighbors
	if err := t.Neighbors.Get(ctx, w.store, block, &lists); err != nil {
		return err
	}
	if err := inRange(t.Neighbors.Object(block), lists.IDs, 0, len(m.Reach)); err != nil {
		return err
	}
	n, k := t.Out.Len(block), lists.K
	p := make([]float32, n*k)
	affinity.Calibrate(w.kernels, w.pool, p, lists.Distances, k, []float64{max(min(descent.PlacePerplexity, float64(k)/3), 1)})

	reference := descent.ReferenceMap{Y: m.Y, Dims: m.Dims, Tail: t.Tail, Repel: m.field.Repel}
	out := shard.Placed{
		Dims: m.Dims, Y: make([]float32, n*m.Dims),
		Codes: make([]int32, n), Shares: make([]float32, n), Strangeness: make([]float32, n),
	}
	const chunk = 64
	err = w.pool.Try(par.Count(n, chunk), func(c int) error {
		for i := c * chunk; i < min((c+1)*chunk, n); i++ {
			ids, weights := lists.IDs[i*k:][:k], p[i*k:][:k]
			reference.Place(out.Y[i*m.Dims:][:m.Dims], ids, weights)
			out.Codes[i], out.Shares[i] = knn.Vote(m.Codes, ids, weights)
			out.Strangeness[i] = knn.Strangeness(knn.MeanDistance(lists.Distances[i*k:][:k]), ids, m.Reach)
		}
		return ctx.Err()
	})
	if err != nil {
		return err
	}
	return shard.Put(ctx, w.store, t.Out.Object(block), &out)
}
