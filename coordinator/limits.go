package coordinator

import (
	"context"
	"slices"

	"github.com/sneq/sneq/internal/numeric/knn"
	"github.com/sneq/sneq/internal/numeric/novelty"
	"github.com/sneq/sneq/internal/numeric/pca"
	"github.com/sneq/sneq/internal/numeric/random"
	"github.com/sneq/sneq/internal/numeric/recipe"
	"github.com/sneq/sneq/internal/storage/model"
	"github.com/sneq/sneq/internal/storage/shard"
	"github.com/sneq/sneq/internal/task"
)

const (
	// limitRows is the sample of a table that its limits and its scale are taken from.
	limitRows = 20_000
	// The axes are fitted again, each time without another fold, until heldOutRows rows have been tried.
	heldOutRows = 1000
	// The clusters of the profiles come from k-means on a sample of clusterRows.
	clusterRows = 4096
)

// The limits stage learns what a model needs to judge new rows, beyond its index. It only reads the
// projection, so a map is the same with a model or without.
type limits struct {
	stage
	model.Limits
	*run
	project *project
}

func (r *run) planLimits(p *project) *limits {
	s := &limits{run: r, project: p}
	t := r.table
	// Where a table is too dense or too narrow to be sparse, a row's least value says nothing of its counts.
	logs := !t.shape().Counts && t.Min >= 0 && t.Max <= novelty.MaxLog && t.Sparse
	cells := p.options.Recipe == recipe.Counts || t.SingleCell && (t.shape().Counts || logs)
	r.add(&s.stage, "model", 1, map[string]bool{"profiles": cells, "logs": cells && logs}, &p.stage)
	s.facts = &s.Limits
	s.reason = func() string { return "the store does not have a model's limits for these rows" }
	s.build = func(ctx context.Context) error {
		scale, err := r.measureScale(ctx, task.Raw{Values: t.values()})
		s.Limits = model.Limits{Scale: &scale}
		switch {
		case err != nil:
			return err
		case cells:
			return s.limitCells(ctx, task.Raw{Values: t.values(), Logs: logs})
		case p.Components > 0:
			return s.limitResiduals(ctx)
		}
		return nil
	}
	return s
}

// sampleOf runs a task for each block of out, and returns what they wrote for an even sample of the rows.
func (r *run) sampleOf(ctx context.Context, step string, t task.Work, out task.Table, rows []int) ([]float32, error) {
	if _, err := r.env.Each(ctx, step, out.Blocks(), t); err != nil {
		return nil, err
	}
	picked, err := out.Pick(ctx, r.runner.Store, r.Pool, rows)
	return picked.Values, err
}

func (r *run) limitSample() []int { return random.Sample(6, r.table.Rows, limitRows) }

func (r *run) measureScale(ctx context.Context, raw task.Raw) (novelty.Scale, error) {
	t := task.Sizes{Raw: raw, Out: r.table.blocks(r.env.Scratch("sizes"))}
	sizes, err := r.sampleOf(ctx, "measuring the scale", &t, t.Out, r.limitSample())
	return novelty.NewScale(sizes, !r.table.Fractions), err
}

// limitCells writes the profiles, and scores each cell as if it had been left out of them.
func (s *limits) limitCells(ctx context.Context, raw task.Raw) error {
	clusters := novelty.Clusters(s.table.Rows, s.table.Columns)
	members, err := s.cluster(ctx, clusters)
	if err != nil {
		return err
	}
	if err := s.sumProfiles(ctx, task.Profile{Raw: raw, Members: members, Clusters: clusters}); err != nil {
		return err
	}
	t := task.Compare{Raw: raw, Profiles: s.Object(model.Profiles), Members: &members, Out: members.At(s.env.Scratch("scores"))}
	scores, err := s.sampleOf(ctx, "scoring cells", &t, t.Out, s.limitSample())
	if err != nil {
		return err
	}
	s.Cells = novelty.NewCellLimits(novelty.Unflatten(scores), model.CellShare(s.project.Recipe))
	s.Cells.Logs = raw.Logs
	return nil
}

// cluster runs k-means on the projected rows, and returns the table of each one's cluster.
func (s *limits) cluster(ctx context.Context, clusters int) (task.Table, error) {
	rows := s.project.rows()
	t := task.Assign{Rows: rows, Centres: s.env.Scratch("centres.arrow"), Out: rows.At(s.env.Scratch("nearest"))}
	sample, err := rows.Pick(ctx, s.runner.Store, s.Pool, random.Sample(7, rows.Rows, clusterRows))
	if err != nil {
		return t.Out, err
	}
	centres := knn.Seed(sample.Values, sample.Width, clusters)
	for range knn.Rounds {
		nearest, err := knn.Assign(ctx, s.runner.Kernels, s.Pool, sample.Values, centres, sample.Width)
		if err != nil {
			return t.Out, err
		}
		knn.Improve(centres, sample.Values, sample.Width, nearest)
	}
	if err := shard.Put(ctx, s.runner.Store, t.Centres, &shard.Points{Width: sample.Width, Values: centres}); err != nil {
		return t.Out, err
	}
	_, err = s.env.Each(ctx, "clustering", rows.Blocks(), &t)
	return t.Out, err
}

func (s *limits) sumProfiles(ctx context.Context, t task.Profile) error {
	t.Out = t.Members.At(s.env.Scratch("profiles"))
	for t.Out.Blocks() > maxPartialSums {
		t.Out.BlockRows *= 2
	}
	if _, err := s.env.Each(ctx, "summing profiles", t.Out.Blocks(), &t); err != nil {
		return err
	}
	total := novelty.NewProfiles(t.Clusters, s.table.Columns)
	for block := range t.Out.Blocks() {
		var part shard.Profiles
		if err := shard.Get(ctx, s.runner.Store, t.Out.Object(block), &part); err != nil {
			return err
		}
		total.Merge(novelty.Profiles(part))
	}
	return shard.Put(ctx, s.runner.Store, s.Object(model.Profiles), (*shard.Profiles)(&total))
}

// limitResiduals takes the limit from rows that axes were not fitted to. Axes lean towards their own rows,
// and most of all in a wide table, so a limit from those would flag many a known row.
func (s *limits) limitResiduals(ctx context.Context) error {
	var residuals []float32
	for fold := 1; fold <= task.Folds && len(residuals) < heldOutRows; fold++ {
		heldOut := slices.DeleteFunc(s.limitSample(), func(row int) bool { return task.Fold(row) != fold })
		if len(heldOut) == 0 {
			continue
		}
		more, err := s.heldOutResiduals(ctx, fold, heldOut)
		if err != nil {
			return err
		}
		residuals = append(residuals, more...)
		s.env.RemoveScratch(ctx)
	}
	limit := novelty.Quantile(residuals, 1-novelty.ResidualShare)
	s.Residual = &limit
	return nil
}

func (s *limits) heldOutResiduals(ctx context.Context, fold int, rows []int) ([]float32, error) {
	refit := *s.project
	t := task.Residuals{
		Input: refit.fittedInput(), Frame: refit.frame(), Axes: s.env.Scratch("axes.arrow"), Out: s.table.blocks(s.env.Scratch("scores")),
	}
	refit.input = t.Input
	refit.input.HeldOut = fold
	pass := 0
	axes, err := pca.Fit(func(directions []float64) ([]float64, error) {
		pass++
		return refit.scatter(ctx, pass, directions)
	}, refit.Width, refit.Components)
	if err != nil {
		return nil, err
	}
	if err := shard.Put(ctx, s.runner.Store, t.Axes, &shard.Numbers{Width: refit.Width, Values: axes.Directions}); err != nil {
		return nil, err
	}
	return s.sampleOf(ctx, "trying held-out rows", &t, t.Out, rows)
}

// fittedInput is the table as it went into PCA, under any recipe but counts.
func (s *project) fittedInput() task.Input {
	in := task.Input{Values: s.table.values(), Recipe: s.Recipe, Sparse: s.Sparse, Normalise: s.Normalise}
	if s.Recipe.Kind == recipe.Scale {
		in.Selection = s.Object(model.Selection)
	}
	return in
}
