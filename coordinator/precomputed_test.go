package coordinator_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/sneq/sneq/coordinator"
	"github.com/sneq/sneq/internal/job"
	"github.com/sneq/sneq/internal/storage/shard"
)

// denseP runs a job of one block, and returns its P in input order.
func denseP(t *testing.T, start rig, j coordinator.Job) []float64 {
	t.Helper()
	c := start(t, t.TempDir())
	n := run(t, c, j).Report.Rows
	var (
		p      shard.Affinities
		places shard.Indices
	)
	for name := range contents(t, c.Store, "") {
		for suffix, into := range map[string]shard.Shard{"/p-00000.arrow": &p, "/places-00000.arrow": &places} {
			if strings.HasSuffix(name, suffix) {
				if err := shard.Get(t.Context(), c.Store, name, into); err != nil {
					t.Fatal(err)
				}
			}
		}
	}
	rowAt := func(place int) int {
		if places == nil {
			return place
		}
		return slices.Index(places, uint32(place))
	}
	dense := make([]float64, n*n)
	for i := range n {
		for e := p.Offsets[i]; e < p.Offsets[i+1]; e++ {
			dense[rowAt(i)*n+rowAt(int(p.Columns[e]))] = float64(p.Values[e])
		}
	}
	return dense
}

func TestDistancesGiveTheTablesOwnP(t *testing.T) {
	const n, k = 100, 15
	points := blobs(n, 5)
	all, sparse := table{width: n, values: make([]float64, n*n)}, table{width: n, values: make([]float64, n*n)}
	lists, ids, tiny := table{width: k + 1}, table{width: k + 1}, table{width: n}
	for i := range n {
		row, order := all.values[i*n:][:n], make([]int, n)
		for j := range row {
			row[j] = floats.Distance(points.values[5*i:][:5], points.values[5*j:][:5], 2)
			tiny.values = append(tiny.values, 1e-30*row[j])
		}
		floats.Argsort(slices.Clone(row), order)
		for _, j := range order[:k+1] {
			sparse.values[i*n+j] = row[j]
			lists.values, ids.values = append(lists.values, row[j]), append(ids.values, float64(j))
		}
	}
	fromOne := table{width: k + 1, values: slices.Clone(ids.values)}
	floats.AddConst(1, fromOne.values)

	want := denseP(t, threads(2), quick(points, 1))
	onBothExecutors(t, func(t *testing.T, start rig) {
		for name, test := range map[string]struct {
			metric string
			input  table
			ids    coordinator.Input
		}{
			"every distance": {job.Precomputed, all, nil}, "tiny distances": {job.Precomputed, tiny, nil},
			"a square graph": {job.Graph, sparse, nil},
			"lists":          {job.Graph, lists, ids}, "lists that count from 1": {job.Graph, lists, fromOne},
		} {
			j := quick(test.input, 1)
			j.Options.Metric, j.NeighborIDs = test.metric, test.ids
			if miss := floats.Distance(denseP(t, start, j), want, math.Inf(1)); miss > 1e-4*slices.Max(want) {
				t.Errorf("%s: P is off by %g, and its largest value is %g", name, miss, slices.Max(want))
			}
		}
	})
}

func TestOnlyAColdMapOfDistancesSaysThatItStartsAtRandom(t *testing.T) {
	const n = 100
	points, all := cells(n), table{width: n}
	for i := range n * n {
		all.values = append(all.values, floats.Distance(points.values[i/n*10:][:10], points.values[i%n*10:][:10], 2))
	}
	all.IDs = points.IDs
	j := quick(all, 300)
	j.Options.Metric = job.Precomputed
	first := undisturbed(t, j)
	j.Earlier = warmFrom(first, all).Earlier
	if second := undisturbed(t, j); !noted(first, "starts at random") || noted(second, "starts at random") {
		t.Errorf("the cold map's notes are %q, and the warm one's %q", first.Report.Notes, second.Report.Notes)
	}
}

func TestDistancesThatAreNotAreRefused(t *testing.T) {
	square := func(values ...float64) table { return table{width: 3, values: values} }
	for want, test := range map[string]struct {
		metric string
		input  table
		ids    coordinator.Input
	}{
		"row 2, column 3 is -1":  {job.Precomputed, square(0, 1, 2, 1, 0, -1, 2, 1, 0), nil},
		"every distance is zero": {job.Precomputed, square(make([]float64, 9)...), nil},
		"takes a square table":   {job.Precomputed, square(0, 1, 2, 1, 0, 1), nil},
		"as similarities do":     {job.Precomputed, square(1, .2, .3, .2, 1, .4, .3, .4, 1), nil},
		"give one id for each":   {job.Graph, square(0, 1, 2, 0, 1, 2, 0, 1, 2), square(0, 1, 2)},
		"values from 0 to 7":     {job.Graph, square(0, 1, 2, 0, 1, 2, 0, 1, 2), square(0, 1, 2, 1, 0, 2, 2, 7, 0)},
		"belongs to a graph":     {"euclidean", square(0, 1, 2, 0, 1, 2, 0, 1, 3), square(0, 1, 2, 1, 0, 2, 2, 1, 0)},
		"could count from 0 or from 1": {
			job.Graph, table{width: 1, values: []float64{1, 1, 2}}, table{width: 1, values: []float64{1, 2, 1}},
		},
	} {
		j := quick(test.input, 1)
		j.Options.Metric, j.Options.Perplexity, j.NeighborIDs = test.metric, nil, test.ids
		_, err := coordinator.Run(t.Context(), threads(1)(t, t.TempDir()), j)
		wantError(t, err, want)
	}
}
