package coordinator

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/sneq/sneq/internal/dataset"
	"github.com/sneq/sneq/internal/descent"
	"github.com/sneq/sneq/internal/invalid"
	"github.com/sneq/sneq/internal/job"
	"github.com/sneq/sneq/internal/shard"
	"github.com/sneq/sneq/internal/simd"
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
	e, known, repeated := matchByID(m, ids)
	if repeated > 0 {
		r.warn(fmt.Sprintf("%d rows count as new, since their ids are repeated in the input or in the earlier map", repeated))
	}
	if float64(known) < leastKnown*float64(len(ids)) {
		r.warn(fmt.Sprintf("starting cold, since the earlier map has only %d of the %d rows, and a warm start needs %g%%", known, len(ids), 100*leastKnown))
		return nil
	}
	if countsRows(ids) {
		r.warn("the ids are only row numbers, so the warm start is right only if rows keep their order; --id-column names lasting ones")
	}
	r.earlier = e
	return nil
}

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

// warm fits options to the earlier map.
func (r *run) warm(o job.Options) job.Options {
	rows, fresh := r.table.Rows, 0
	for _, known := range r.earlier.Known {
		if !known {
			fresh++
		}
	}
	o = o.Warm(float64(fresh) / float64(rows))
	r.note(fmt.Sprintf("warm start: %d rows begin where they were and %d new ones among their neighbours, for %d iterations", rows-fresh, fresh, o.Iterations))
	return o
}

func matchByID(m *dataset.Map, ids []string) (e *descent.Earlier, known, repeated int) {
	const twice = -1
	rows := make(map[string]int32, len(ids))
	for row, id := range ids {
		if _, seen := rows[id]; seen {
			row = twice
		}
		rows[id] = int32(row)
	}
	was := make([]int32, len(ids)) // counting from 1
	for old, id := range m.IDs {
		switch row, found := rows[id]; {
		case !found || row == twice:
		case was[row] != 0:
			rows[id] = twice
		default:
			was[row] = int32(old + 1)
		}
	}
	e = &descent.Earlier{Still: descent.Still{Y: make([]float32, len(ids)*m.Dims), Dims: m.Dims}, Known: make([]bool, len(ids))}
	for row, id := range ids {
		if rows[id] == twice {
			repeated++
		} else if e.Known[row] = was[row] != 0; e.Known[row] {
			copy(e.Y[row*m.Dims:][:m.Dims], m.Y[int(was[row]-1)*m.Dims:])
			known++
		}
	}
	return e, known, repeated
}

func (r *run) planWarmStart(g *graph, o job.Options) start {
	hash := sha256.New()
	hash.Write(arrow.GetBytes(r.earlier.Y))
	for part := range slices.Chunk(r.earlier.Known, 1<<16) {
		_, _ = fmt.Fprint(hash, part)
	}
	inPlaces := func(places []uint32) *descent.Earlier {
		still := descent.Still{Y: scatter(r.earlier.Y, o.Dims, places), Dims: o.Dims}
		return &descent.Earlier{Still: still, Known: scatter(r.earlier.Known, 1, places)}
	}
	return start{name: fmt.Sprintf("warm %x", hash.Sum(nil)), earlier: inPlaces, fill: func(ctx context.Context, y []float32) error {
		places, err := g.places(ctx)
		if err != nil {
			return err
		}
		if g.partition != nil {
			if err := r.fillLeading(ctx, g.partition.source, y, o.Dims); err != nil {
				return err
			}
		}
		e := inPlaces(places)
		strangers, err := r.placeNew(ctx, g, e)
		if err != nil {
			return err
		}
		e.PlaceStrangers(strangers, scatter(y, o.Dims, places), 1/startSpread, uint64(o.Seed))
		for row, place := range places {
			copy(y[row*o.Dims:][:o.Dims], e.Y[int(place)*o.Dims:])
		}
		return nil
	}}
}

// placeNew puts each new row among its known neighbours, and returns those that have none.
func (r *run) placeNew(ctx context.Context, g *graph, e *descent.Earlier) ([]descent.Stranger, error) {
	// A third of a list is about its perplexity: the neighbours that do the attracting.
	lists, near := g.neighbors.lists(), (g.options.Neighbors+2)/3
	strangers := make([][]descent.Stranger, lists.Blocks())
	err := concurrently(lists.Blocks(), func(block int) error {
		if !slices.Contains(e.Known[lists.First(block):lists.First(block+1)], false) {
			return nil
		}
		var nearest shard.Neighbors
		if err := shard.Get(ctx, r.store, lists.Object(block), &nearest); err != nil {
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
