package worker

import (
	"cmp"
	"context"
	"slices"

	"github.com/sneq/sneq/internal/numeric/matrix"
	"github.com/sneq/sneq/internal/numeric/pca"
	"github.com/sneq/sneq/internal/storage/shard"
	"github.com/sneq/sneq/internal/task"
)

func (w *work) moments(ctx context.Context, t *task.Moments, block int) (err error) {
	var m pca.Moments
	w.result.OddRows, err = w.eachInput(ctx, t.Input, t.Out, block, 0, func(rows matrix.Rows) {
		if m.Mean == nil {
			m = pca.NewMoments(rows.Width)
		}
		if rows.Sparse() {
			m.AddSparse(rows, t.Out.Rows)
		} else {
			m.Add(rows.Values, t.Out.Rows)
		}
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
	var directions shard.Numbers
	if t.Directions != "" {
		if err := shard.Get(ctx, w.store, t.Directions, &directions); err != nil {
			return err
		}
		if err := same(t.Directions, "columns", directions.Width, width); err != nil {
			return err
		}
	} else if width > pca.GramWidth {
		return task.Disagreement(t.Frame.Mean, "columns", width, pca.GramWidth)
	}
	sums := make([]float64, cmp.Or(len(directions.Values), width*width))
	var add func(matrix.Rows)
	if t.Input.Sparse {
		basis := pca.NewSparseBasis(directions.Values, frame)
		add = func(rows matrix.Rows) { basis.AddScatter(w.kernels, w.pool, sums, rows) }
	} else {
		var basis *pca.Basis
		if t.Directions != "" {
			basis = pca.NewBasis(directions.Values, width)
		}
		add = func(rows matrix.Rows) {
			pca.AddScatter(w.kernels, w.pool, sums, frame.Narrow(rows.Values), width, basis)
		}
	}
	_, err = w.eachInput(ctx, t.Input, t.Out, block, width, add)
	if err != nil {
		return err
	}
	return shard.Put(ctx, w.store, t.Out.Object(block), &shard.Numbers{Width: width, Values: sums})
}

// frameAndAxes reads a fitted projection, whose two parts must be equally wide.
func (w *work) frameAndAxes(ctx context.Context, f task.Frame, object string) (frame pca.Frame, axes shard.Numbers, err error) {
	if frame, err = w.frame(ctx, f); err != nil {
		return frame, axes, err
	}
	if err := shard.Get(ctx, w.store, object, &axes); err != nil {
		return frame, axes, err
	}
	return frame, axes, same(object, "columns", axes.Width, len(frame.Mean))
}

// projector returns a function from rows to their coordinates on the axes and, if they are dense, in the frame.
func (w *work) projector(axes shard.Numbers, frame pca.Frame, sparse bool) func(matrix.Rows) (centred, scores []float32) {
	if sparse {
		basis := pca.NewSparseBasis(axes.Values, frame)
		return func(rows matrix.Rows) (_, scores []float32) { return nil, basis.Project(w.kernels, w.pool, rows) }
	}
	basis := pca.NewBasis(axes.Values, axes.Width)
	return func(rows matrix.Rows) (centred, scores []float32) {
		centred = frame.Narrow(rows.Values)
		return centred, basis.Project(w.kernels, w.pool, centred)
	}
}

func (w *work) project(ctx context.Context, t *task.Project, block int) error {
	frame, axes, err := w.frameAndAxes(ctx, t.Frame, t.Axes)
	if err != nil {
		return err
	}
	out := shard.Points{Width: axes.Width}
	project := func(rows matrix.Rows) (centred, kept []float32) { return nil, frame.Narrow(rows.Values) }
	if t.Reduce {
		out.Width, project = len(axes.Values)/axes.Width, w.projector(axes, frame, t.Input.Sparse)
	}
	if err := fits(t.Out.Len(block), 4*out.Width); err != nil {
		return err
	}
	out.Values = make([]float32, 0, out.Width*t.Out.Len(block))
	w.result.OddRows, err = w.eachInput(ctx, t.Input, t.Out, block, axes.Width, func(rows matrix.Rows) {
		_, kept := project(rows)
		out.Values = append(out.Values, kept...)
	})
	if err != nil {
		return err
	}
	return shard.Put(ctx, w.store, t.Out.Object(block), &out)
}

func (w *work) leading(ctx context.Context, t *task.Leading, block int) error {
	var rows shard.Points
	if err := t.Rows.Get(ctx, w.store, block, &rows); err != nil {
		return err
	}
	if t.Axes != "" {
		var axes shard.Numbers
		if err := shard.Get(ctx, w.store, t.Axes, &axes); err != nil {
			return err
		}
		if err := same(t.Axes, "columns", axes.Width, rows.Width); err != nil {
			return err
		}
		rows = shard.Points{Width: shard.Len(&axes), Values: pca.NewBasis(axes.Values, axes.Width).Project(w.kernels, w.pool, rows.Values)}
	}
	out := shard.Points{Width: min(rows.Width, task.LeadingWidth)}
	for row := range slices.Chunk(rows.Values, rows.Width) {
		out.Values = append(out.Values, row[:out.Width]...)
	}
	return shard.Put(ctx, w.store, t.Out.Object(block), &out)
}
