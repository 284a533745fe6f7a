package coordinator

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/sneq/sneq/internal/invalid"
	"github.com/sneq/sneq/internal/job"
	"github.com/sneq/sneq/internal/pca"
	"github.com/sneq/sneq/internal/shard"
	"github.com/sneq/sneq/internal/task"
)

// maxPartialSums bounds the tasks in a round of sums, each of whose results may be megabytes.
const maxPartialSums = 32

// The project stage centres and scales the rows, and reduces them by PCA.
// With no reduction it still finds three components, which are the map's start.
type project struct {
	stage
	projectFacts
	*run
	table   *ingest
	options projectOptions
}

type projectOptions struct {
	Metric string `json:"metric"`
	PCA    int    `json:"pca"`
}

type projectFacts struct {
	Scale float64 `json:"scale"`
	// Spread is the standard deviation of the first component.
	Spread   float64 `json:"spread"`
	ZeroRows int     `json:"zero_rows"`
}

func (r *run) planProject(table *ingest, o job.Options) *project {
	s := &project{run: r, table: table, options: projectOptions{o.Metric, o.PCA}}
	r.add(&s.stage, "project", 1, s.options, &table.stage)
	s.build, s.facts = s.fitAndApply, &s.projectFacts
	s.announce = func() {
		if o.PCA > 0 {
			r.note(fmt.Sprintf("reduced %d columns to %d principal components; --pca 0 keeps them all", table.Columns, o.PCA))
		}
		if s.ZeroRows > 0 {
			r.warn(fmt.Sprintf("%d rows are all zero and have no direction; the cosine metric puts them equally far from every other row", s.ZeroRows))
		}
	}
	return s
}

func (s *project) rows() task.Table {
	return task.Table{Prefix: s.object("rows"), Rows: s.table.Rows, BlockRows: task.BlockRows(s.table.Rows)}
}

func (s *project) leading() task.Table { return s.rows().At(s.object("leading")) }

func (s *project) input() task.Input {
	return task.Input{Values: s.table.values(), Normalise: s.options.Metric == "cosine"}
}

func (s *project) frame() task.Frame { return task.Frame{Mean: s.object("mean.arrow"), Scale: s.Scale} }

func (s *project) fitAndApply(ctx context.Context) error {
	if err := s.fitFrame(ctx); err != nil {
		return err
	}
	width, pass := s.table.Columns, 0
	axes, err := pca.Fit(func(directions []float64) ([]float64, error) {
		pass++
		return s.scatter(ctx, pass, directions)
	}, width, cmp.Or(s.options.PCA, min(width, 3)))
	if err != nil {
		return err
	}
	s.Spread = math.Sqrt(axes.Squares[0] / float64(s.table.Rows))
	t := task.Project{Input: s.input(), Frame: s.frame(), Axes: s.object("axes.arrow"), Reduce: s.options.PCA > 0, Leading: s.leading(), Out: s.rows()}
	if err := shard.Put(ctx, s.store, t.Axes, &shard.Numbers{Width: width, Values: axes.Directions}); err != nil {
		return err
	}
	// A block is done only if both of its shards are there, so none is skipped.
	_, err = s.each(ctx, "projecting", t.Out.Blocks(), same(task.Task{Project: &t}))
	return err
}

// sum runs a round of tasks over a few large blocks, and reduces what they write in block order.
func (s *project) sum(ctx context.Context, step, name string, t func(out task.Table) task.Task, reduce func(task.Result, []float64)) error {
	out := s.rows().At(s.scratch(name))
	for out.Blocks() > maxPartialSums {
		out.BlockRows *= 2
	}
	results, err := s.each(ctx, step, out.Blocks(), same(t(out)))
	if err != nil {
		return err
	}
	for block, result := range results {
		var part shard.Numbers
		if err := shard.Get(ctx, s.store, out.Object(block), &part); err != nil {
			return err
		}
		reduce(result, part.Values)
	}
	return s.removeAll(ctx, out.Prefix, "")
}

func (s *project) fitFrame(ctx context.Context) error {
	width := s.table.Columns
	moments := pca.NewMoments(width)
	s.ZeroRows = 0
	err := s.sum(ctx, "centring", "moments",
		func(out task.Table) task.Task { return task.Task{Moments: &task.Moments{Input: s.input(), Out: out}} },
		func(r task.Result, part []float64) {
			s.ZeroRows += r.OddRows
			moments.Merge(pca.Moments{Mean: part[:width], Min: part[width : 2*width], Max: part[2*width:]})
		})
	switch {
	case err != nil:
		return err
	case moments.Reach() == 0 && !s.input().Normalise:
		return invalid.Errorf("all %d rows are the same, so there is nothing to map; check that the right columns were read", s.table.Rows)
	case moments.Reach() < 1e-7 && s.input().Normalise: // what float32 input leaves of parallel rows
		return invalid.Errorf("all %d rows are the same under the cosine metric, as they point the same way; try --metric euclidean", s.table.Rows)
	}
	frame := moments.Frame()
	s.Scale = frame.Scale
	return shard.Put(ctx, s.store, s.frame().Mean, &shard.Numbers{Width: width, Values: frame.Mean})
}

func (s *project) scatter(ctx context.Context, pass int, directions []float64) (total []float64, err error) {
	t := task.Scatter{Input: s.input(), Frame: s.frame()}
	if directions != nil {
		t.Directions = s.scratch(fmt.Sprintf("directions-%d.arrow", pass))
		if err := shard.Put(ctx, s.store, t.Directions, &shard.Numbers{Width: s.table.Columns, Values: directions}); err != nil {
			return nil, err
		}
	}
	err = s.sum(ctx, fmt.Sprintf("PCA pass %d of %d", pass, pca.Passes(s.table.Columns)), fmt.Sprint("scatter-", pass),
		func(out task.Table) task.Task {
			t.Out = out
			return task.Task{Scatter: &t}
		},
		func(_ task.Result, part []float64) {
			if total == nil {
				total = part
			} else {
				floats.Add(total, part)
			}
		})
	return total, err
}
