package coordinator

import (
	"context"
	"crypto/sha256"
	"fmt"
	"math"
	"slices"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/sneq/sneq/coordinator/internal/graph"
	"github.com/sneq/sneq/internal/format/dataset"
	"github.com/sneq/sneq/internal/invalid"
	"github.com/sneq/sneq/internal/job"
	"github.com/sneq/sneq/internal/numeric/descent"
	"github.com/sneq/sneq/internal/numeric/matrix"
	"github.com/sneq/sneq/internal/numeric/objective"
	"github.com/sneq/sneq/internal/numeric/random"
	"github.com/sneq/sneq/internal/storage/shard"
)

const (
	// farthestStart bounds a given start, well within what float32 can square.
	farthestStart = 1e9
)

// A start is where a descent begins.
type start struct {
	// name and needs go into the descent's key.
	name  string
	needs []*stage
	// fill sets y, which is zero, in input order.
	fill func(ctx context.Context, y []float32) error
	// earlier, if set, returns the map to align the result with, its rows moved to their places.
	earlier func(places []uint32) *descent.Earlier
}

func (r *run) planStart(g, sample *mapPlan, o job.Options) start {
	switch o.Init {
	case job.InitRandom:
		return start{name: fmt.Sprint("random ", o.RandomSpread()), fill: func(_ context.Context, y []float32) error {
			for i := range y {
				y[i] = float32(o.RandomSpread() * random.Normal(uint64(o.Seed), -1, i))
			}
			return nil
		}}
	case job.InitFile:
		return start{name: fmt.Sprintf("file %x", sha256.Sum256(arrow.GetBytes(r.start))), fill: func(_ context.Context, y []float32) error {
			copy(y, r.start)
			return nil
		}}
	case job.InitWarm:
		return r.planWarmStart(g, o, r.earlier)
	case job.InitSample:
		return r.planSampleStart(g, sample, o.Seed)
	}
	return start{name: job.InitPCA, fill: func(ctx context.Context, y []float32) error {
		return r.fillLeading(ctx, g.partition.source, y, o.Dims)
	}}
}

// fillLeading puts each row at its first principal components, scaled down.
func (r *run) fillLeading(ctx context.Context, from *source, y []float32, dims int) error {
	leading, scale := from.leading(), float32(objective.StartSpread / *from.spread)
	return graph.Concurrently(leading.Blocks(), func(block int) error {
		var rows shard.Points
		if err := shard.Get(ctx, r.runner.Store, leading.Object(block), &rows); err != nil {
			return err
		}
		for i := range leading.Len(block) {
			for axis, v := range rows.Values[i*rows.Width:][:min(rows.Width, dims)] {
				y[(leading.First(block)+i)*dims+axis] = v * scale
			}
		}
		return nil
	})
}

// readStart takes the first columns of the job's Start as they are, by id if both tables have ids.
func (r *run) readStart(ctx context.Context, dims int) error {
	if _, err := r.job.Start.Fingerprint(ctx); err != nil {
		return err
	}
	var y []float32
	table, err := r.job.Start.Read(ctx, func(row matrix.Row) error {
		if row.Width < dims {
			return invalid.Errorf("the start has %d columns of numbers, and the map has %d dimensions; give it a column for each", row.Width, dims)
		}
		y = append(y, make([]float32, dims)...)
		for axis, v := range row.NonZero() {
			if axis >= dims {
				break
			}
			if math.Abs(v) > farthestStart {
				return invalid.Errorf("row %d, column %d of the start is %g; scale the start to within ±%g", len(y)/dims, axis+1, v, farthestStart)
			}
			y[len(y)-dims+axis] = float32(v)
		}
		return nil
	}, func(_, _ int64) {})
	if err != nil {
		return err
	}
	for axis := range dims {
		if at := slices.Index(table.Features, fmt.Sprint("tsne", axis+1)); at >= 0 && at != axis {
			return invalid.Errorf("tsne%d is column %d of the start's numbers, which are taken in order; put the axes first, from tsne1 on", axis+1, at+1)
		}
	}
	if weight := slices.Index(table.Features, "image1_weight"); weight >= dims {
		r.warn("the start is a mixture's map, of which only each row's heaviest image is used")
	} else if weight >= 0 {
		return invalid.Errorf("the start is a mixture's map with --dims %d, and this map has %d dimensions; give a start with as many", weight, dims)
	} else if table.Columns > dims {
		r.note(fmt.Sprintf("started from the first %d of the start's %d columns", dims, table.Columns))
	}
	if ids := r.table.names.IDs; ids != nil && table.IDs != nil && !slices.EqualFunc(ids, table.IDs, sameID) {
		r.note("matched the start's rows by id")
		r.start, err = pickByID(y, dims, table.IDs, ids)
		return err
	}
	if r.start = y; int(table.Rows) != r.table.Rows {
		return invalid.Errorf("the start has %d rows, and the input has %d; give it one for each, or give both ids", table.Rows, r.table.Rows)
	}
	return nil
}

// idKey is the same for an id and for what a CSV map makes of it.
func idKey(id string) string { return dataset.Inert(id) }

func sameID(a, b string) bool { return idKey(a) == idKey(b) }

func pickByID(y []float32, dims int, have, wanted []string) (picked []float32, err error) {
	rows := make(map[string]int, len(have))
	for row, id := range have {
		if _, repeated := rows[idKey(id)]; repeated {
			return nil, invalid.Errorf("the start has the id %q twice, so its rows cannot be matched; put them in the input's order", id)
		}
		rows[idKey(id)] = row
	}
	for i, id := range wanted {
		row, found := rows[idKey(id)]
		if !found {
			return nil, invalid.Errorf("the start has no row with the id %q, which is the input's row %d; add it, or place new rows with sneq transform", id, i+1)
		}
		picked = append(picked, y[row*dims:][:dims]...)
	}
	return picked, nil
}
