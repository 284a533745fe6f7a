package coordinator

import (
	"context"
	"math"

	"github.com/sneq/sneq/coordinator/internal/graph"
	"github.com/sneq/sneq/internal/format/dataset"
	"github.com/sneq/sneq/internal/invalid"
	"github.com/sneq/sneq/internal/job"
	"github.com/sneq/sneq/internal/numeric/pca"
	"github.com/sneq/sneq/internal/task"
)

// given describes an input that holds distances.
type given struct {
	// ids, if set, has the row that each distance leads to, counting from base.
	ids  *ingest
	base int
	// neighbors is how many a row has.
	neighbors int
}

// takePairwise gives the maps the metric of a graph if the input is one, as an AnnData file's obsp/distances is.
func (r *run) takePairwise(maps []job.Options) error {
	if !dataset.Pairwise(r.table.Matrix) || maps[0].Given() {
		return nil
	}
	if maps[0].Metric == "cosine" {
		return invalid.Errorf("%s holds distances already; leave out --metric cosine", r.table.Matrix)
	}
	for i := range maps {
		maps[i].Metric = job.Graph
		if err := maps[i].Check(); err != nil {
			return err
		}
	}
	r.note(r.table.Matrix + " is read as a neighbour graph, as with --metric graph")
	return nil
}

// readGiven checks an input of distances, and returns how many neighbours its rows have.
func (r *run) readGiven(ctx context.Context, metric string) (int, error) {
	t := r.table
	n := int64(t.Rows)
	switch {
	case t.Min < 0:
		return 0, invalid.Errorf("%s, and a distance cannot be negative; give distances, or leave out --metric %s", t.least(), metric)
	case t.NonZero == 0:
		return 0, invalid.Errorf("every distance is zero, so all %d rows are the same and there is nothing to map", n)
	case r.job.NeighborIDs != nil:
		err := r.readNeighborIDs(ctx)
		return r.given.neighbors, err
	case t.Rows != t.Columns:
		return 0, invalid.Errorf("--metric %s takes a square table, not %d × %d; if those are each row's distances to its neighbours, "+
			"use --metric graph with --neighbor-ids FILE", metric, t.Rows, t.Columns)
	case metric == job.Graph:
		if t.Max == 1 && t.Fractions {
			r.warn(`the largest value is exactly 1, as in a graph of similarities; from scanpy, give obsp["distances"] and not obsp["connectivities"]`)
		}
		r.given.neighbors = min(max(int(math.Round(float64(t.NonZero)/float64(n))), 1), t.Rows-1)
	case 4*t.NonZero < n*(n-1):
		return 0, invalid.Errorf("most of the distances are zero; if only those to each row's neighbours are given, use --metric graph")
	default:
		r.given.neighbors = t.Rows - 1
	}
	return r.given.neighbors, nil
}

func (r *run) readNeighborIDs(ctx context.Context) error {
	ids, err := r.ingest(ctx, r.job.NeighborIDs)
	if err != nil {
		return err
	}
	t := r.table
	r.given = given{ids: ids, neighbors: t.Columns}
	switch n := float64(t.Rows); {
	case ids.Rows != t.Rows || ids.Columns != t.Columns:
		return invalid.Errorf("--neighbor-ids is %d × %d and the distances are %d × %d; give one id for each distance", ids.Rows, ids.Columns, t.Rows, t.Columns)
	case t.Columns > pca.GramWidth:
		return invalid.Errorf("--neighbor-ids has %d neighbours a row, and the limit is %d; keep the nearest", t.Columns, pca.GramWidth)
	case ids.Fractions || ids.Min < -1 || ids.Max > n || ids.Min <= 0 && ids.Max == n:
		return invalid.Errorf("--neighbor-ids has values from %g to %g; give whole row numbers, from 0 to %d or from 1 to %d", ids.Min, ids.Max, t.Rows-1, t.Rows)
	case ids.Max == n:
		r.given.base = 1
		r.note("the neighbour ids count from 1")
	case ids.Min > 0:
		return invalid.Errorf("--neighbor-ids has neither 0 nor %d, so its ids could count from 0 or from 1; list each row as its own first neighbour", t.Rows)
	}
	if int(ids.First) == r.given.base {
		r.given.neighbors-- // each row lists itself
	}
	if r.given.neighbors = min(r.given.neighbors, t.Rows-1); r.given.neighbors == 0 {
		return invalid.Errorf("--neighbor-ids lists each row alone; give its neighbours too")
	}
	return nil
}

// planGiven returns a neighbors stage that takes its lists from the input, in input order.
func (r *run) planGiven(o job.Options) *neighbors {
	needs := []*stage{&r.table.stage}
	if r.given.ids != nil {
		needs = append(needs, &r.given.ids.stage)
	}
	s := r.newNeighbors(neighborsOptions{Search: o.Metric}, r.table.Rows, o.Neighbors, r.given.neighbors, needs...)
	s.build = func(ctx context.Context) error {
		t := task.Nearest{Distances: r.table.values(), Graph: o.Metric == job.Graph, Base: r.given.base, K: s.Length, Out: s.lists()}
		if r.given.ids != nil {
			t.IDs = new(r.given.ids.values())
		}
		s.Budget, s.Recall = r.given.neighbors, 1
		results, err := r.env.Each(ctx, "choosing", t.Out.Blocks(), &t)
		if err == nil && 2*graph.OddRows(results) > r.table.Rows {
			return invalid.Errorf("most rows have their largest value on the diagonal, as similarities do; give distances, such as 1 - similarity")
		}
		return err
	}
	return s
}
