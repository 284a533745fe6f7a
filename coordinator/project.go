package coordinator

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/sneq/sneq/coordinator/internal/graph"
	"github.com/sneq/sneq/internal/invalid"
	"github.com/sneq/sneq/internal/job"
	"github.com/sneq/sneq/internal/numeric/pca"
	"github.com/sneq/sneq/internal/numeric/recipe"
	"github.com/sneq/sneq/internal/storage/model"
	"github.com/sneq/sneq/internal/storage/shard"
	"github.com/sneq/sneq/internal/task"
)

// maxPartialSums bounds the tasks in a round of sums, each of whose results may be megabytes.
const maxPartialSums = 32

// A source is a stage that stores rows to search, and their first three principal components.
type source struct {
	stage
	count int
	// width is the most columns that the rows may have.
	width int
	// spread is the standard deviation of the first component, once the stage is ready.
	spread *float64
}

func (s *source) rows() task.Table {
	return task.Table{Prefix: s.Object("rows"), Rows: s.count, BlockRows: s.run.Blocking.BlockRows(s.count)}
}

func (s *source) leading() task.Table { return s.rows().At(s.Object("leading")) }

// The project stage applies the recipe, centres and scales the rows, and reduces them by PCA.
// With no reduction it still finds three components, which are the map's start.
type project struct {
	source
	projectFacts
	*run
	options projectOptions
	input   task.Input
}

type projectOptions struct {
	Recipe   string  `json:"recipe"`
	Genes    int     `json:"genes,omitempty"`
	Cofactor float64 `json:"cofactor,omitempty"`
	Metric   string  `json:"metric"`
	PCA      int     `json:"pca"`
}

type projectFacts struct {
	model.Projection
	Spread   float64 `json:"spread"`
	ZeroRows int     `json:"zero_rows"`
}

func (r *run) planProject(o job.Options) *project {
	s := &project{run: r, options: projectOptions{Recipe: o.Recipe, Metric: o.Metric, PCA: o.PCA}}
	width := r.table.Columns
	switch o.Recipe {
	case recipe.Counts:
		s.options.Genes, width = o.Genes, min(width, o.Genes)
	case recipe.Arcsinh:
		s.options.Cofactor = o.Cofactor
	}
	s.count, s.width, s.spread = r.table.Rows, cmp.Or(o.PCA, width), &s.Spread
	r.add(&s.stage, "project", 1, s.options, &r.table.stage)
	s.build, s.facts, s.announce = s.fitAndApply, &s.projectFacts, s.describe
	if s.disk = int64(s.count) * 4 * int64(s.width+3); o.Recipe == recipe.Counts {
		s.scratchDisk = 12 * r.table.NonZero * int64(width) / int64(r.table.Columns)
	}
	return s
}

func (s *project) describe() {
	switch s.Recipe.Kind {
	case recipe.Counts:
		s.note(fmt.Sprintf("normalised each row to 10,000 counts, took log1p, and scaled the %d most variable of %d genes", s.Width, s.table.Columns))
	case recipe.Scale:
		s.note(fmt.Sprintf("scaled the %d of %d columns that vary to unit variance, with a clip at 10", s.Width, s.table.Columns))
	case recipe.Arcsinh:
		s.note(fmt.Sprintf("took the arcsinh of each value over a cofactor of %g", s.Recipe.Cofactor))
	}
	if s.Components > 0 {
		s.note(fmt.Sprintf("reduced %d columns to %d principal components; --pca 0 keeps them all", s.Width, s.Components))
	}
	s.warnOfZeros(s.ZeroRows, s.Projection)
}

func (r *run) warnOfZeros(rows int, p model.Projection) {
	if rows > 0 && p.Normalise {
		r.warn(fmt.Sprintf("%d rows are all zero and have no direction; the cosine metric puts them equally far from every other row", rows))
	} else if rows > 0 {
		r.warn(fmt.Sprintf("%d rows are all zero; with no counts to normalise they stay zero, and lie together on the map", rows))
	}
}

func (s *project) frame() task.Frame { return task.Frame{Mean: s.Object(model.Mean), Scale: s.Scale} }

func (s *project) fitAndApply(ctx context.Context) error {
	s.projectFacts = projectFacts{Projection: model.Projection{
		Recipe: recipe.Recipe{Kind: s.options.Recipe, Cofactor: s.options.Cofactor}, Width: s.table.Columns, Normalise: s.options.Metric == "cosine",
	}}
	s.input = task.Input{Values: s.table.values(), Recipe: s.Recipe, Sparse: s.table.Sparse}
	if err := s.fitRecipe(ctx); err != nil {
		return err
	}
	s.input.Normalise = s.Normalise
	if err := s.fitFrame(ctx); err != nil {
		return err
	}
	if s.options.PCA < s.Width {
		s.Components = s.options.PCA
	}
	pass := 0
	axes, err := pca.Fit(func(directions []float64) ([]float64, error) {
		pass++
		return s.scatter(ctx, pass, directions)
	}, s.Width, cmp.Or(s.Components, min(s.Width, 3)))
	if err != nil {
		return err
	}
	s.Spread = math.Sqrt(axes.Squares[0] / float64(s.count))
	s.Sparse = s.input.Sparse && s.Components > 0
	t := task.Project{Input: s.input, Frame: s.frame(), Axes: s.Object(model.Axes), Reduce: s.Components > 0, Leading: s.leading(), Out: s.rows()}
	t.Input.Sparse = s.Sparse
	if err := shard.Put(ctx, s.runner.Store, t.Axes, &shard.Numbers{Width: s.Width, Values: axes.Directions}); err != nil {
		return err
	}
	// A block is done only if both of its shards are there, so none is skipped.
	_, err = s.env.Each(ctx, "projecting", t.Out.Blocks(), &t)
	return err
}

// sum runs a round of tasks over a few large blocks, and reduces what they write in block order.
// It returns their count of odd rows.
func (s *project) sum(ctx context.Context, step, name string, t func(out task.Table) task.Work, reduce func([]float64)) (odd int, err error) {
	out := s.rows().At(s.env.Scratch(name))
	for out.Blocks() > maxPartialSums {
		out.BlockRows *= 2
	}
	results, err := s.env.Each(ctx, step, out.Blocks(), t(out))
	if err != nil {
		return 0, err
	}
	for block := range results {
		var part shard.Numbers
		if err := shard.Get(ctx, s.runner.Store, out.Object(block), &part); err != nil {
			return 0, err
		}
		reduce(part.Values)
	}
	s.env.Discard(ctx, out.Prefix)
	return graph.OddRows(results), nil
}

// addTo returns a reduction that adds its parts into total.
func addTo(total *[]float64) func([]float64) {
	return func(part []float64) {
		if *total == nil {
			*total = part
		} else {
			floats.Add(*total, part)
		}
	}
}

func (s *project) fitFrame(ctx context.Context) error {
	width := s.Width
	moments := pca.NewMoments(width)
	zeros, err := s.sum(ctx, "centring", "moments",
		func(out task.Table) task.Work { return &task.Moments{Input: s.input, Out: out} },
		func(part []float64) {
			moments.Merge(pca.Moments{Mean: part[:width], Min: part[width : 2*width], Max: part[2*width:]})
		})
	switch {
	case err != nil:
		return err
	case moments.Reach() == 0 && !s.Normalise:
		return invalid.Errorf("all %d rows are the same, so there is nothing to map; check that the right columns were read", s.count)
	case moments.Reach() < 1e-7 && s.Normalise: // what float32 input leaves of parallel rows
		return invalid.Errorf("all %d rows are the same under the cosine metric, as they point the same way; try --metric euclidean", s.count)
	}
	frame := moments.Frame()
	s.Scale, s.ZeroRows = frame.Scale, max(s.ZeroRows, zeros)
	return shard.Put(ctx, s.runner.Store, s.frame().Mean, &shard.Numbers{Width: width, Values: frame.Mean})
}

func (s *project) scatter(ctx context.Context, pass int, directions []float64) (total []float64, err error) {
	t := task.Scatter{Input: s.input, Frame: s.frame()}
	if directions != nil {
		t.Directions = s.env.Scratch(fmt.Sprintf("directions-%d.arrow", pass))
		if err := shard.Put(ctx, s.runner.Store, t.Directions, &shard.Numbers{Width: s.Width, Values: directions}); err != nil {
			return nil, err
		}
	}
	_, err = s.sum(ctx, fmt.Sprintf("PCA pass %d of %d", pass, pca.Passes(s.Width)), fmt.Sprint("scatter-", pass),
		func(out task.Table) task.Work {
			t.Out = out
			return &t
		}, addTo(&total))
	return total, err
}
