package coordinator

import (
	"cmp"
	"context"
	"io"
	"sort"

	"github.com/sneq/sneq/internal/format/dataset"
	"github.com/sneq/sneq/internal/invalid"
	"github.com/sneq/sneq/internal/job"
	"github.com/sneq/sneq/internal/numeric/descent"
	"github.com/sneq/sneq/internal/numeric/knn"
	"github.com/sneq/sneq/internal/numeric/novelty"
	"github.com/sneq/sneq/internal/numeric/recipe"
	"github.com/sneq/sneq/internal/storage/model"
	"github.com/sneq/sneq/internal/storage/shard"
	"github.com/sneq/sneq/internal/version"
)

// CheckModel refuses options whose map cannot be a model.
func CheckModel(o job.Options) error {
	if o.Given() {
		return invalid.Errorf("--model needs features to compare new rows by, and --metric %s has only distances; leave one of them out", o.Metric)
	}
	if o.Method != job.TSNE {
		return invalid.Errorf("--model places new rows by t-SNE's forces, which a map of --method %s does not balance; leave one of them out", o.Method)
	}
	return nil
}

// WriteModel writes the model of a map that Embed returned.
func (s *Session) WriteModel(ctx context.Context, w io.Writer, m *Result) error {
	r, g := s.run, m.mapPlan
	if err := CheckModel(g.options); err != nil {
		return err
	}
	rows := g.partition.index().Rows
	h := model.Header{
		Version: version.String(), Options: g.options, Rows: rows.Rows, Columns: r.table.Columns, BlockRows: rows.BlockRows,
		Projection: g.project.Projection, Neighbors: min(3*descent.PlacePerplexity, rows.Rows-1), Budget: g.neighbors.Budget,
	}
	h.Matrix, h.Normalised = r.table.Matrix, r.table.SingleCell && !r.table.shape().Counts
	if dataset.Fitted(h.Matrix) {
		r.warn("the model is of " + h.Matrix + ", so it can place only cells that were projected on the same axes; --use X makes one that takes genes")
	}
	levels := shard.Text{""}
	if r.label.Codes != nil {
		h.Label, levels = cmp.Or(r.label.Name, "label"), r.label.Levels
	}
	limits := r.planLimits(g.project)
	whole := func(work func() error) error {
		return r.runner.WithRepair(ctx, func() error {
			if err := r.runner.Ensure(ctx, &g.neighbors.stage); err != nil {
				return err
			}
			if err := r.runner.Ensure(ctx, &limits.stage); err != nil {
				return err
			}
			return work()
		})
	}
	known, selection := &shard.Known{}, &shard.Selection{}
	err := whole(func() (err error) {
		if h.Unfamiliar, err = r.know(ctx, known, m, h.Neighbors); err != nil {
			return err
		}
		return g.project.selection(ctx, selection)
	})
	if err != nil {
		return err
	}
	h.Limits = limits.Limits
	held := map[string]shard.Shard{
		model.Features: (*shard.Text)(&r.table.names.features), model.Aliases: (*shard.Text)(&r.table.names.aliases),
		model.Selection: selection, model.Known: known, model.Levels: &levels,
	}
	return model.Write(w, h, func(name string) (shard.Shard, error) {
		if member := held[name]; member != nil {
			return member, nil
		}
		from, member := &g.partition.stage, model.Empty(name)
		switch name {
		case model.Mean, model.Axes:
			from = &g.project.stage
		case model.Profiles:
			from = &limits.stage
		}
		return member, whole(func() error { return shard.Get(ctx, r.runner.Store, from.Object(name), member) })
	})
}

// selection fills dst with the columns that went into PCA. A new table that lacks one gets its mean,
// which sways no component, or a zero where the mean is that of scaled rows.
func (s *project) selection(ctx context.Context, dst *shard.Selection) error {
	if s.Recipe.Kind == recipe.Counts || s.Recipe.Kind == recipe.Scale {
		return shard.Get(ctx, s.runner.Store, s.Object(model.Selection), dst)
	}
	*dst = shard.Selection{Sources: make([]int32, s.Width), Means: make([]float64, s.Width), Deviations: make([]float64, s.Width)}
	for column := range dst.Sources {
		dst.Sources[column] = int32(column)
	}
	var mean shard.Numbers
	err := shard.Get(ctx, s.runner.Store, s.frame().Mean, &mean)
	if !s.Normalise {
		copy(dst.Means, mean.Values)
	}
	return err
}

// know fills known with a map's rows in the order of its index, and returns the limit of their strangeness.
func (r *run) know(ctx context.Context, known *shard.Known, m *Result, k int) (float32, error) {
	places, err := m.mapPlan.places(ctx)
	if err != nil {
		return 0, err
	}
	*known = shard.Known{Dims: m.Dims, Y: scatter(m.Y, m.Dims, places), Codes: make([]int32, len(places)), Reach: make([]float32, len(places))}
	if r.label.Codes != nil {
		known.Codes = scatter(r.label.Codes, 1, places)
	}
	lists, sample := m.mapPlan.neighbors.lists(), r.limitSample()
	nearest := make([]uint32, len(sample)*k)
	err = r.Pool.Try(lists.Blocks(), func(block int) error {
		var l shard.Neighbors
		if err := shard.Get(ctx, r.runner.Store, lists.Object(block), &l); err != nil {
			return err
		}
		first := lists.First(block)
		for i := range lists.Len(block) {
			known.Reach[first+i] = knn.MeanDistance(l.Distances[i*l.K:][:k])
		}
		for i := sort.SearchInts(sample, first); i < len(sample) && sample[i] < lists.First(block+1); i++ {
			copy(nearest[i*k:], l.IDs[(sample[i]-first)*l.K:][:k])
		}
		return nil
	})
	scores := make([]float32, len(sample))
	for i, place := range sample {
		scores[i] = knn.Strangeness(known.Reach[place], nearest[i*k:][:k], known.Reach)
	}
	return novelty.Quantile(scores, 1-novelty.StrangeShare), err
}
