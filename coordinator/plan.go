package coordinator

import (
	"context"

	"github.com/sneq/sneq/coordinator/internal/graph"
	"github.com/sneq/sneq/coordinator/internal/initial"
	"github.com/sneq/sneq/coordinator/internal/stages/affinities"
	"github.com/sneq/sneq/coordinator/internal/stages/descend"
	"github.com/sneq/sneq/coordinator/internal/stages/lookup"
	"github.com/sneq/sneq/coordinator/internal/stages/neighbors"
	"github.com/sneq/sneq/coordinator/internal/stages/partition"
	"github.com/sneq/sneq/coordinator/internal/stages/project"
	"github.com/sneq/sneq/coordinator/internal/stages/sample"
	"github.com/sneq/sneq/internal/job"
	"github.com/sneq/sneq/internal/numeric/objective"
)

var methods = map[string]objective.Method{
	job.TSNE:         objective.TSNE,
	job.SNE:          objective.SNE,
	job.SymmetricSNE: objective.UniSNE,
	job.UniSNE:       objective.UniSNE,
	job.MixtureSNE:   objective.MixtureSNE,
}

// A mapPlan is the stages of one map. Each knows those that it needs.
type mapPlan struct {
	options job.Options
	// project is nil when the input holds distances.
	project   *project.Stage
	neighbors *neighbors.Stage
	// affinities has each P that the map anneals through. The last is its own.
	affinities []*affinities.Stage
	// descents has one for each restart, of which best is kept.
	descents []*descend.Stage
	best     *descend.Stage
}

// plan keys the stages for resolved options, in place of any earlier map's. It does no work.
func (s *Session) plan(o job.Options) *mapPlan {
	s.config.Log.Info("planned", "perplexity", o.Perplexity, "neighbors", o.Neighbors, "metric", o.Metric, "pca", o.PCA, "search", o.Search,
		"attraction", o.Attraction, "repulsion", o.Repulsion, "init", o.Init, "seed", o.Seed, "kernels", o.Kernels,
		"threads", s.config.Pool.Threads())
	r, p, steps := s.runner, &mapPlan{options: o}, s.annealing(o)
	r.NewMap()
	var small *mapPlan
	if o.HasDistances() {
		p.neighbors = graph.Add(r, neighbors.FromPrecomputed(s.precomputed, steps[0], s.longest()))
	} else {
		p.project = graph.Add(r, project.New(s.table, o))
		cells := graph.Add(r, partition.New(&p.project.Source))
		small = s.planSample(cells, o)
		p.neighbors = graph.Add(r, neighbors.New(cells, steps[0], s.longest()))
	}
	for _, step := range steps[:len(steps)-1] {
		s.planAffinities(p, step)
	}
	s.planAffinities(p, o)
	s.planRestarts(p, func(o job.Options) descend.Start { return s.planStart(p, small, o) })
	return p
}

// planSample plans the map of a sample, short of its descent. It returns nil unless the options start from one.
func (s *Session) planSample(cells *partition.Stage, whole job.Options) *mapPlan {
	if whole.Init != job.InitSample {
		return nil
	}
	r, rows := s.runner, min(cells.Source.Count, sample.MaxRows)
	p := &mapPlan{options: initial.SampleOptions(whole, rows)}
	r.Notes.Addf("starting from a map of %d of the rows, at perplexity %v", rows, p.options.Perplexity)
	if rows < cells.Source.Count {
		sampled := graph.Add(r, sample.New(cells.Source))
		cells = graph.Add(r, partition.New(&sampled.Source))
	}
	p.neighbors = graph.Add(r, neighbors.New(cells, p.options, s.longest()))
	s.planAffinities(p, p.options)
	return p
}

func (s *Session) planAffinities(p *mapPlan, o job.Options) {
	p.affinities = append(p.affinities, graph.Add(s.runner, affinities.New(p.neighbors, o, methods[o.Method])))
}

// planRestarts gives p a descent for each of its seeds, in place of any that it has.
func (s *Session) planRestarts(p *mapPlan, start func(job.Options) descend.Start) {
	o := p.options
	p.descents = nil
	for range o.Restarts {
		p.descents = append(p.descents, s.planDescent(p, start(o), o))
		o.Seed++
	}
}

func (s *Session) planDescent(p *mapPlan, from descend.Start, o job.Options) *descend.Stage {
	return graph.Add(s.runner, descend.New(p.affinities, from, o, methods[o.Method], s.config.CheckpointEvery))
}

// planStart returns the start that the options name, having planned any stages that it needs. small is from planSample.
func (s *Session) planStart(p, small *mapPlan, o job.Options) descend.Start {
	switch o.Init {
	case job.InitRandom:
		return initial.Random(o)
	case job.InitFile:
		return initial.File(s.start)
	case job.InitWarm:
		return initial.Warm(p.neighbors, o, s.earlier)
	case job.InitSample:
		own := small.options
		own.Seed = o.Seed
		drawn := s.planDescent(small, s.planStart(small, nil, own), own)
		if small.neighbors.Partition == p.neighbors.Partition {
			return initial.Sample(drawn, nil)
		}
		return initial.Sample(drawn, graph.Add(s.runner, lookup.New(&p.project.Source, small.neighbors, initial.Anchors)))
	}
	return initial.PCA(p.neighbors.Partition.Source, o.Dims)
}

// descendAll makes the descents ready, and picks the best.
func (p *mapPlan) descendAll(ctx context.Context, r *graph.Runner) error {
	p.best = p.descents[0]
	for _, d := range p.descents {
		if err := r.Ensure(ctx, d); err != nil {
			return err
		}
		if d.KL < p.best.KL {
			p.best = d
		}
	}
	return nil
}
