package coordinator

import (
	"time"

	"github.com/sneq/sneq/internal/job"
)

// A graph is the stages of one map. Each knows those that it needs.
type graph struct {
	ingest     *ingest
	project    *project
	partition  *partition
	neighbors  *neighbors
	affinities *affinities
	descent    *descend
}

// plan keys the stages for resolved options. It does no work.
func (r *run) plan(table *ingest, o job.Options) (g graph, err error) {
	if r.kernels, err = job.Kernels(o.Kernels); err != nil {
		return g, err
	}
	r.Log.Info("planned", "perplexity", o.Perplexity, "neighbors", o.Neighbors, "metric", o.Metric, "pca", o.PCA,
		"search", o.Search, "repulsion", o.Repulsion, "kernels", o.Kernels, "threads", r.Pool.Threads())
	g.ingest = table
	g.project = r.planProject(table, o)
	g.partition = r.planPartition(g.project)
	g.neighbors = r.planNeighbors(g.partition, o)
	g.affinities = r.planAffinities(g.neighbors, o)
	g.descent = r.planDescent(g.partition, g.affinities, o)
	return g, nil
}

func (r *run) report(g graph, o job.Options, elapsed time.Duration) job.Report {
	report := job.Report{
		Rows: g.ingest.Rows, Columns: g.ingest.Columns, KL: g.descent.KL, Seconds: elapsed.Seconds(),
		NeighborRecall: g.neighbors.Recall, SearchBudget: g.neighbors.Budget,
		TiedRows: g.affinities.TiedRows, ZeroRows: g.project.ZeroRows,
		ResumedFrom: g.descent.resumedFrom, Options: o, Notes: r.notes,
	}
	for _, s := range r.stages {
		report.Stages = append(report.Stages, s.cost)
	}
	return report
}
