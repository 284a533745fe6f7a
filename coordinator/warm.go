package coordinator

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/sneq/sneq/coordinator/internal/graph"
	"github.com/sneq/sneq/internal/format/dataset"
	"github.com/sneq/sneq/internal/invalid"
	"github.com/sneq/sneq/internal/job"
	"github.com/sneq/sneq/internal/numeric/descent"
	"github.com/sneq/sneq/internal/numeric/objective"
	"github.com/sneq/sneq/internal/numeric/simd"
	"github.com/sneq/sneq/internal/storage/shard"
)

// leastKnown is the share of the rows that a warm start must know.
const leastKnown = 0.1

// readEarlier matches the job's earlier map to the input by id. It leaves r.earlier nil, and says why,
// if that map cannot serve.
func (r *run) readEarlier(dims int) error {
	m, ids := r.job.Earlier, r.table.names.IDs
	switch {
	case r.job.Start != nil:
		return invalid.Errorf("--warm-start and --init FILE both give a map to begin from; leave one out")
	case r.job.Options.Method != job.TSNE || r.job.Options.ExtraDims > 0 || r.job.Options.AnnealFrom > 0:
		return invalid.Errorf("--warm-start settles a t-SNE map in a short run, which other methods, --extra-dims and --anneal-from would undo; use --init FILE")
	case ids == nil:
		return invalid.Errorf("--warm-start knows rows by their ids, and the input has none; name their column with --id-column, or leave --warm-start out")
	case m.Y == nil:
		return nil
	case m.IDs == nil:
		return invalid.Errorf("--warm-start knows rows by their ids, and the earlier map has none; give one that is not .npy, or match rows by position with --init")
	case slices.ContainsFunc(m.Y, func(v float32) bool { return !(simd.Abs(v) <= farthestStart) }):
		return invalid.Errorf("the map for --warm-start has a value that is not within ±%g; give one that sneq drew", farthestStart)
	case m.Dims != dims:
		r.warn(fmt.Sprintf("starting cold, since the earlier map has %d dimensions and this one has %d", m.Dims, dims))
		return nil
	}
	earlierIDs := m.IDsIn(r.table.names.Annotations)
	if !slices.Equal(earlierIDs, m.IDs) {
		r.note("the source in front of some ids has changed since the earlier map, so those rows are matched by the rest of their ids")
	}
	e, known, repeated := matchByID(m, earlierIDs, ids)
	if repeated > 0 {
		r.warn(fmt.Sprintf("%d rows count as new, since their ids are repeated in the input or in the earlier map", repeated))
	}
	if !r.knowsEnough(known) {
		r.warn(fmt.Sprintf("starting cold, since the earlier map has only %d of the %d rows, and a warm start needs %g%%", known, len(ids), 100*leastKnown))
		return nil
	}
	if countsRows(ids) {
		r.warn("the ids are only row numbers, so rows that change their order lose their places; --id-column names lasting ones")
	}
	r.earlier = e
	return nil
}

func (r *run) knowsEnough(rows int) bool { return float64(rows) >= leastKnown*float64(r.table.Rows) }

// countsRows reports whether ids count up from 0 or 1, as a data frame's default index does.
func countsRows(ids []string) bool {
	first := slices.Index([]string{"0", "1"}, ids[0])
	for row, id := range ids {
		if first < 0 || id != strconv.Itoa(first+row) {
			return false
		}
	}
	return true
}

// keepSources gives a join's inputs the names that they have in the earlier map, where their ids would else change.
func (r *run) keepSources() {
	if r.job.Earlier == nil {
		return
	}
	var kept int
	r.table.names.Annotations, kept = r.table.names.KeepSources(r.job.Earlier.Annotations)
	if kept > 0 {
		r.note(fmt.Sprintf("%d inputs keep the shorter names that they have in the earlier map, so that their rows keep their ids", kept))
	}
}

// warm fits options to the earlier map, before that is checked against the neighbours.
func (r *run) warm(o job.Options) job.Options {
	rows, known := r.table.Rows, descent.Count(r.earlier.Known)
	o = o.Warm(float64(rows-known) / float64(rows))
	if r.dry {
		r.noteWarm(known, o)
	}
	return o
}

func (r *run) noteWarm(known int, o job.Options) {
	r.note(fmt.Sprintf("warm start: %d rows begin where they were and %d new ones among their neighbours, for %d iterations",
		known, r.table.Rows-known, o.Iterations))
}

func matchByID(m *dataset.Map, earlierIDs, ids []string) (e *descent.Earlier, known, repeated int) {
	const twice = -1
	rows := make(map[string]int32, len(ids))
	for row, id := range ids {
		if _, seen := rows[idKey(id)]; seen {
			row = twice
		}
		rows[idKey(id)] = int32(row)
	}
	was := make([]int32, len(ids)) // counting from 1
	for old, id := range earlierIDs {
		switch row, found := rows[idKey(id)]; {
		case !found || row == twice:
		case was[row] != 0:
			rows[idKey(id)] = twice
		default:
			was[row] = int32(old + 1)
		}
	}
	e = &descent.Earlier{ReferenceMap: descent.ReferenceMap{Y: make([]float32, len(ids)*m.Dims), Dims: m.Dims}, Known: make([]bool, len(ids))}
	for row, id := range ids {
		if rows[idKey(id)] == twice {
			repeated++
		} else if e.Known[row] = was[row] != 0; e.Known[row] {
			copy(e.Y[row*m.Dims:][:m.Dims], m.Y[int(was[row]-1)*m.Dims:])
			known++
		}
	}
	return e, known, repeated
}

// inPlaces returns a copy of an earlier map with its rows moved to their places.
func inPlaces(e *descent.Earlier, places []uint32) *descent.Earlier {
	still := descent.ReferenceMap{Y: scatter(e.Y, e.Dims, places), Dims: e.Dims}
	return &descent.Earlier{ReferenceMap: still, Known: scatter(e.Known, 1, places)}
}

func (r *run) planWarmStart(g *mapPlan, o job.Options, earlier *descent.Earlier) start {
	hash := sha256.New()
	hash.Write(arrow.GetBytes(earlier.Y))
	for part := range slices.Chunk(earlier.Known, 1<<16) {
		_, _ = fmt.Fprint(hash, part)
	}
	placed := func(places []uint32) *descent.Earlier { return inPlaces(earlier, places) }
	return start{name: fmt.Sprintf("warm %x", hash.Sum(nil)), earlier: placed, fill: func(ctx context.Context, y []float32) error {
		places, err := g.places(ctx)
		if err != nil {
			return err
		}
		if g.partition != nil {
			if err := r.fillLeading(ctx, g.partition.source, y, o.Dims); err != nil {
				return err
			}
		}
		e := placed(places)
		strangers, err := r.placeNew(ctx, g, e)
		if err != nil {
			return err
		}
		e.PlaceIsolated(strangers, scatter(y, o.Dims, places), 1/objective.StartSpread, uint64(o.Seed))
		for row, place := range places {
			copy(y[row*o.Dims:][:o.Dims], e.Y[int(place)*o.Dims:])
		}
		return nil
	}}
}

// placeNew puts each new row among its known neighbours, and returns those that have none.
func (r *run) placeNew(ctx context.Context, g *mapPlan, e *descent.Earlier) ([]descent.IsolatedRow, error) {
	// A third of a list is about its perplexity: the neighbours that do the attracting.
	lists, near := g.neighbors.lists(), (g.options.Neighbors+2)/3
	strangers := make([][]descent.IsolatedRow, lists.Blocks())
	err := graph.Concurrently(lists.Blocks(), func(block int) error {
		if !slices.Contains(e.Known[lists.First(block):lists.First(block+1)], false) {
			return nil
		}
		var nearest shard.Neighbors
		if err := shard.Get(ctx, r.runner.Store, lists.Object(block), &nearest); err != nil {
			return err
		}
		for i := range lists.Len(block) {
			if s, placed := e.PlaceNew(lists.First(block)+i, nearest.IDs[i*nearest.K:][:near]); !placed {
				strangers[block] = append(strangers[block], s)
			}
		}
		return nil
	})
	return slices.Concat(strangers...), err
}
