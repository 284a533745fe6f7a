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
	"github.com/sneq/sneq/internal/numeric/descent"
	"github.com/sneq/sneq/internal/numeric/objective"
)

var methods = map[string]objective.Method{
	job.TSNE:         objective.TSNE,
	job.SNE:          objective.SNE,
	job.SymmetricSNE: objective.UniSNE,
	job.UniSNE:       objective.UniSNE,
	job.MixtureSNE:   objective.MixtureSNE,
}

// A level is the stages that one descent needs, short of its start.
type level struct {
	// options are the descent's own.
	options   job.Options
	neighbors *neighbors.Stage
	// affinities has each P that the descent anneals through. The last is its own.
	affinities []*affinities.Stage
	// sample is the level whose map this one starts from, if there is one.
	sample *level
}

// A mapPlan is the stages of one map. Each knows those that it needs.
type mapPlan struct {
	options job.Options
	// project is nil when the input holds distances.
	project *project.Stage
	// whole is the level that has all the rows.
	whole level
	// descents has one for each restart, of which best is kept.
	descents []*descend.Stage
	best     *descend.Stage
}

// plan keys the stages that every start of a map needs, for resolved options, in place of any earlier map's. It does no work.
func (s *Session) plan(o job.Options) *mapPlan {
	s.config.Log.Info("planned", "perplexity", o.Perplexity, "neighbors", o.Neighbors, "metric", o.Metric, "pca", o.PCA, "search", o.Search,
		"attraction", o.Attraction, "repulsion", o.Repulsion, "init", o.Init, "levels", o.Levels, "seed", o.Seed, "kernels", o.Kernels,
		"threads", s.config.Pool.Threads())
	r, p, steps := s.runner, &mapPlan{options: o}, s.annealing(o)
	r.NewMap()
	if o.HasDistances() {
		p.whole.neighbors = graph.Add(r, neighbors.FromPrecomputed(s.precomputed, steps[0], s.longest()))
	} else {
		p.project = graph.Add(r, project.New(s.table, o))
		p.whole.neighbors = graph.Add(r, neighbors.New(graph.Add(r, partition.New(p.project, o)), steps[0], s.longest()))
	}
	for _, step := range steps {
		s.planAffinities(&p.whole, step)
	}
	return p
}

func (s *Session) planAffinities(l *level, o job.Options) {
	l.affinities = append(l.affinities, graph.Add(s.runner, affinities.New(l.neighbors, o, methods[o.Method])))
}

// ladderOf returns the descents of a cold map, the whole table's first: its levels, or itself and the sample that starts it.
func ladderOf(o job.Options, rows int) []job.Level {
	if o.Init != job.InitSample {
		return o.Ladder(rows)
	}
	sampled := min(rows, initial.SampleRows)
	return []job.Level{{Rows: rows, Options: o}, {Rows: sampled, Options: initial.SampleOptions(o, sampled)}}
}

// planCold returns a copy of p with descents from the start that its options name.
func (s *Session) planCold(p *mapPlan) *mapPlan {
	p = new(*p)
	o, ladder := p.options, ladderOf(p.options, s.table.Rows)
	if o.Levels > 1 {
		s.runner.Notes.Add(o.LevelsNote(s.table.Rows))
	}
	if o.Init == job.InitSample {
		s.runner.Notes.Addf("starting from a map of %d of the rows, at perplexity %v", ladder[1].Rows, ladder[1].Options.Perplexity)
	}
	p.whole.options = ladder[0].Options
	for finer, i := &p.whole, 1; i < len(ladder); finer, i = finer.sample, i+1 {
		finer.sample = s.planSample(finer.neighbors.Partition, ladder[i])
	}
	s.planRestarts(p, func(o job.Options) descend.Start { return s.planStart(p, &p.whole, o) })
	return p
}

// planWarm returns a copy of p with descents from an earlier map.
func (s *Session) planWarm(p *mapPlan, from *descent.Earlier) *mapPlan {
	p = new(*p)
	p.options = p.options.Warm(newShare(from))
	p.whole.options = p.options
	s.planRestarts(p, func(o job.Options) descend.Start { return initial.Warm(p.project, p.whole.neighbors, o, from) })
	return p
}

// planSample plans a level with some of a partition's rows.
func (s *Session) planSample(from *partition.Stage, of job.Level) *level {
	r, l, longest := s.runner, &level{options: of.Options}, s.longest()
	defer s.onSample(of.Rows)()
	if of.Rows < from.Rows().Rows {
		from, longest = graph.Add(r, partition.New(graph.Add(r, sample.New(from, of.Rows)), l.options)), 0
	}
	l.neighbors = graph.Add(r, neighbors.New(from, l.options, longest))
	s.planAffinities(l, l.options)
	return l
}

// onSample marks the stages that are planned from now until done is called.
func (s *Session) onSample(rows int) (done func()) {
	s.runner.SampleRows = rows
	return func() { s.runner.SampleRows = 0 }
}

// planRestarts gives p a descent for each of its seeds.
func (s *Session) planRestarts(p *mapPlan, start func(job.Options) descend.Start) {
	o := p.whole.options
	for range o.Restarts {
		p.descents = append(p.descents, s.planDescent(&p.whole, start(o), o))
		o.Seed++
	}
}

func (s *Session) planDescent(l *level, from descend.Start, o job.Options) *descend.Stage {
	return graph.Add(s.runner, descend.New(l.affinities, from, o, methods[o.Method], s.config.CheckpointEvery))
}

// planStart returns the start that a level's options name, having planned any descents that it needs.
func (s *Session) planStart(p *mapPlan, l *level, o job.Options) descend.Start {
	switch o.Init {
	case job.InitRandom:
		return initial.Random(o)
	case job.InitFile:
		return initial.File(s.start)
	case job.InitCoarser:
		return initial.Coarser(s.planSampleDescent(p, l.sample, o.Seed))
	case job.InitSample:
		drawn := s.planSampleDescent(p, l.sample, o.Seed)
		if drawn.Neighbors.Partition == l.neighbors.Partition {
			return initial.Sample(drawn, nil)
		}
		return initial.Sample(drawn, graph.Add(s.runner, lookup.New(l.neighbors.Partition, drawn.Neighbors, initial.Anchors)))
	}
	return initial.PCA(p.project, l.neighbors.Partition, o.Dims)
}

func (s *Session) planSampleDescent(p *mapPlan, l *level, seed int64) *descend.Stage {
	o := l.options
	o.Seed = seed
	from := s.planStart(p, l, o)
	defer s.onSample(l.neighbors.Rows)()
	return s.planDescent(l, from, o)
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
