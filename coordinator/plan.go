package coordinator

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/sneq/sneq/coordinator/internal/graph"
	"github.com/sneq/sneq/internal/invalid"
	"github.com/sneq/sneq/internal/job"
)

// A mapPlan is the stages of one map. Each knows those that it needs.
type mapPlan struct {
	options job.Options
	// project and partition are nil when the input holds distances.
	project    *project
	partition  *partition
	neighbors  *neighbors
	affinities *affinities
	// annealing has each P that comes before that one.
	annealing []*affinities
	// descents has one for each restart, of which best is kept.
	descents []*descend
	best     *descend
}

// prepare reads the job's inputs, and resolves the options of each map against them.
func (r *run) prepare(ctx context.Context, maps ...job.Options) (resolved []job.Options, err error) {
	for _, o := range maps {
		if err := o.Check(); err != nil {
			return nil, err
		}
	}
	if (maps[0].Init == job.InitFile) != (r.job.Start != nil) {
		return nil, invalid.Errorf("give --init the start's file, or else one of pca, random and sample")
	}
	if r.job.NeighborIDs != nil && maps[0].Metric != job.Graph {
		return nil, invalid.Errorf("--neighbor-ids belongs to a graph; add --metric graph")
	}
	if err := r.readInput(ctx); err != nil {
		return nil, err
	}
	if err := r.takePairwise(maps); err != nil {
		return nil, err
	}
	if r.table.FilteredOut > 0 && (maps[0].Given() || r.table.Rows < 2) {
		return nil, invalid.Errorf("--min-counts and --min-genes leave %d rows, and a map needs at least 2, with features; lower them, or leave them out", r.table.Rows)
	}
	if r.job.Earlier != nil && r.table.Rows > 0 {
		if err := r.readEarlier(maps[0].Dims); err != nil {
			return nil, err
		}
	}
	shape := r.table.shape()
	if maps[0].Given() && shape.Rows >= 2 {
		if shape.Neighbors, err = r.readGiven(ctx, maps[0].Metric); err != nil {
			return nil, err
		}
	}
	for _, asked := range maps {
		if r.earlier != nil {
			asked = r.warm(asked)
		}
		o, notes, err := asked.Resolve(shape)
		if err == nil {
			err = cmp.Or(r.table.checkSound(asked, o), r.table.suits(o.Recipe))
		}
		if err != nil {
			return nil, err
		}
		r.note(notes...)
		r.expect(o)
		resolved = append(resolved, o)
	}
	if r.job.Start != nil {
		if err := r.readStart(ctx, maps[0].Dims); err != nil {
			return nil, err
		}
	}
	r.runner.EndInputs()
	r.runner.Kernels, err = job.Kernels(maps[0].Kernels)
	return resolved, err
}

// plan keys the stages for resolved options, in place of any earlier map's. It does no work.
func (r *run) plan(o job.Options) *mapPlan {
	r.runner.NewMap()
	r.Log.Info("planned", "perplexity", o.Perplexity, "neighbors", o.Neighbors, "metric", o.Metric, "pca", o.PCA, "search", o.Search,
		"attraction", o.Attraction, "repulsion", o.Repulsion, "init", o.Init, "seed", o.Seed, "kernels", o.Kernels, "threads", r.Pool.Threads())
	g := &mapPlan{options: o}
	var sample *mapPlan
	steps := o.Annealing(cmp.Or(r.given.neighbors, r.table.Rows-1))
	if o.Given() {
		g.neighbors = r.planGiven(steps[0])
	} else {
		g.project = r.planProject(o)
		g.partition = r.planPartition(&g.project.source)
		if o.Init == job.InitSample {
			sample = r.planSample(g)
		}
		g.neighbors = r.planNeighbors(g.partition, steps[0])
	}
	for _, step := range steps[:len(steps)-1] {
		g.annealing = append(g.annealing, r.planAffinities(g.neighbors, step))
	}
	g.affinities = r.planAffinities(g.neighbors, o)
	r.planRestarts(g, func(o job.Options) start { return r.planStart(g, sample, o) })
	return g
}

// embed returns the map for resolved options.
func (r *run) embed(ctx context.Context, o job.Options) (*Result, error) {
	g := r.plan(o)
	if err := r.checkEarlier(ctx, g); err != nil {
		return nil, err
	}
	result := &Result{Dims: o.Dims, mapPlan: g}
	err := r.runner.WithRepair(ctx, func() error {
		if err := r.descendAll(ctx, g); err != nil {
			return err
		}
		return r.runner.Charge(&g.best.stage, func(*graph.Env) (err error) {
			result.Y, err = g.best.load(ctx)
			return err
		})
	})
	if err != nil {
		return nil, err
	}
	if o.Images > 1 {
		result.Images, result.Y = result.Y, g.best.layout.Heaviest(result.Y)
	}
	if o.Restarts > 1 {
		r.note(fmt.Sprintf("kept seed %d, whose KL of %.4f is the lowest of %d restarts", g.best.options.Seed, g.best.KL, o.Restarts))
	}
	result.Report = r.report(g)
	return result, nil
}

func (r *run) report(g *mapPlan) job.Report {
	report := job.Report{
		Provenance: r.provenance(),
		Rows:       r.table.Rows, Columns: r.table.Columns, KL: g.best.KL, Seconds: time.Since(r.began).Seconds(),
		NeighborRecall: g.neighbors.Recall, SearchBudget: g.neighbors.Budget, TiedRows: g.affinities.TiedRows,
		ResumedFrom: g.best.resumedFrom, Options: g.options, Stages: r.runner.Costs(), Notes: r.runner.Notes.List(),
	}
	if g.project != nil {
		report.ZeroRows = g.project.ZeroRows
	}
	for _, d := range g.descents {
		if len(g.descents) > 1 {
			report.Restarts = append(report.Restarts, job.Restart{Seed: d.options.Seed, KL: d.KL})
		}
	}
	return report
}
