package worker

import (
	"context"
	"slices"

	"github.com/sneq/sneq/internal/pca"
	"github.com/sneq/sneq/internal/shard"
	"github.com/sneq/sneq/internal/task"
)

// eachInput visits, in order, the input's shards that make up a block of out.
// It returns the number of rows that could not be normalised.
func (w *work) eachInput(ctx context.Context, in task.Input, out task.Table, block int, visit func(shard.Numbers)) (zeros int, err error) {
	for row := out.First(block); row < out.First(block+1); row += in.Values.BlockRows {
		var rows shard.Numbers
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		if err := shard.Get(ctx, w.store, in.Values.Object(row/in.Values.BlockRows), &rows); err != nil {
			return 0, err
		}
		if in.Normalise {
			zeros += pca.Normalise(rows.Values, rows.Width)
		}
		visit(rows)
	}
	return zeros, nil
}

func (w *work) moments(ctx context.Context, t *task.Moments, block int, r *task.Result) (err error) {
	var m pca.Moments
	r.OddRows, err = w.eachInput(ctx, t.Input, t.Out, block, func(rows shard.Numbers) {
		if m.Mean == nil {
			m = pca.NewMoments(rows.Width)
		}
		m.Add(rows.Values, t.Out.Rows)
	})
	if err != nil {
		return err
	}
	return shard.Put(ctx, w.store, t.Out.Object(block), &shard.Numbers{Width: len(m.Mean), Values: slices.Concat(m.Mean, m.Min, m.Max)})
}

func (w *work) frame(ctx context.Context, f task.Frame) (pca.Frame, error) {
	var mean shard.Numbers
	err := shard.Get(ctx, w.store, f.Mean, &mean)
	return pca.Frame{Mean: mean.Values, Scale: f.Scale}, err
}

func (w *work) scatter(ctx context.Context, t *task.Scatter, block int) error {
	frame, err := w.frame(ctx, t.Frame)
	if err != nil {
		return err
	}
	width := len(frame.Mean)
	var basis *pca.Basis
	size := width * width
	if t.Directions != "" {
		var directions shard.Numbers
		if err := shard.Get(ctx, w.store, t.Directions, &directions); err != nil {
			return err
		}
		basis, size = pca.NewBasis(directions.Values, width), len(directions.Values)
	}
	sums := make([]float64, size)
	_, err = w.eachInput(ctx, t.Input, t.Out, block, func(rows shard.Numbers) {
		pca.AddScatter(w.kernels, w.pool, sums, frame.Narrow(rows.Values), width, basis)
	})
	if err != nil {
		return err
	}
	return shard.Put(ctx, w.store, t.Out.Object(block), &shard.Numbers{Width: width, Values: sums})
}

func (w *work) project(ctx context.Context, t *task.Project, block int) error {
	frame, err := w.frame(ctx, t.Frame)
	if err != nil {
		return err
	}
	var axes shard.Numbers
	if err := shard.Get(ctx, w.store, t.Axes, &axes); err != nil {
		return err
	}
	basis, components := pca.NewBasis(axes.Values, axes.Width), len(axes.Values)/axes.Width
	out, leading := shard.Points{Width: axes.Width}, shard.Points{Width: min(components, 3)}
	if t.Reduce {
		out.Width = components
	}
	out.Values = make([]float32, 0, out.Width*t.Out.Len(block))
	_, err = w.eachInput(ctx, t.Input, t.Out, block, func(rows shard.Numbers) {
		kept := frame.Narrow(rows.Values)
		scores := basis.Project(w.kernels, w.pool, kept)
		for row := range slices.Chunk(scores, components) {
			leading.Values = append(leading.Values, row[:leading.Width]...)
		}
		if t.Reduce {
			kept = scores
		}
		out.Values = append(out.Values, kept...)
	})
	if err != nil {
		return err
	}
	if err := shard.Put(ctx, w.store, t.Leading.Object(block), &leading); err != nil {
		return err
	}
	return shard.Put(ctx, w.store, t.Out.Object(block), &out)
}
