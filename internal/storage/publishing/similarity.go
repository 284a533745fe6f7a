package publishing

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"strconv"

	"github.com/sneq/sneq/internal/format/dataset"
	"github.com/sneq/sneq/internal/format/mapfile"
	"github.com/sneq/sneq/internal/invalid"
	"github.com/sneq/sneq/internal/numeric/par"
	"github.com/sneq/sneq/internal/numeric/quality"
	"github.com/sneq/sneq/internal/numeric/random"
	"github.com/sneq/sneq/internal/storage/store"
)

const (
	// Two maps are compared on the nearest comparedNeighbors of each of comparedRows.
	comparedRows      = 1000
	comparedNeighbors = 5
	// leastSimilarity is how far from chance towards all the share of common neighbours must lie.
	leastSimilarity = 0.3
)

// readMap returns a result's map, or nil if it has none that can be read.
func (r *Result) readMap(ctx context.Context, s store.Store) (*dataset.Map, error) {
	var m dataset.Map
	data, err := r.Read(ctx, s, MapRole)
	if err == nil {
		m, err = mapfile.Read(ctx, "-", bytes.NewReader(data))
	}
	if errors.Is(err, ErrDamaged) || errors.Is(err, invalid.Err) {
		return nil, nil
	}
	m, _ = m.CutImages()
	return &m, err
}

// sameRows reports whether two maps are mostly of the same rows: half of each has ids that the other has too,
// and those rows keep their neighbours, which tables that only number their rows alike would not.
func sameRows(a, b *dataset.Map) bool {
	if a == nil || b == nil {
		return false
	}
	rowsA, rowsB := len(a.Y)/a.Dims, len(b.Y)/b.Dims
	inB := make(map[string]int, rowsB)
	for row := range rowsB {
		inB[idOf(b, row)] = row
	}
	var shared [][2]int
	for row := range rowsA {
		if other, found := inB[idOf(a, row)]; found {
			shared = append(shared, [2]int{row, other})
		}
	}
	if 2*len(shared) < max(rowsA, rowsB) || len(shared) <= 2*comparedNeighbors {
		return false
	}
	var (
		inFirst, inSecond []float32
		compared          []int
	)
	for i, at := range random.Sample(0, len(shared), comparedRows) {
		inFirst = append(inFirst, a.Y[shared[at][0]*a.Dims:][:a.Dims]...)
		inSecond = append(inSecond, b.Y[shared[at][1]*b.Dims:][:b.Dims]...)
		compared = append(compared, i)
	}
	pool := par.NewPool(1)
	kept := quality.Preservation(quality.Nearest(pool, inFirst, a.Dims, compared, comparedNeighbors),
		quality.Nearest(pool, inSecond, b.Dims, compared, comparedNeighbors))
	chance := comparedNeighbors / float64(len(compared)-1)
	return kept >= chance+leastSimilarity*(1-chance)
}

// idOf is the row's number, in a map with no ids.
func idOf(m *dataset.Map, row int) string {
	if m.IDs == nil {
		return strconv.Itoa(row)
	}
	return m.IDs[row]
}

// sameOptions passes over the options that only one result has, since releases add options.
func sameOptions(a, b *Result) bool {
	others := optionsOf(b)
	for name, value := range optionsOf(a) {
		if other, both := others[name]; both && !reflect.DeepEqual(value, other) {
			return false
		}
	}
	return true
}

func optionsOf(r *Result) (options map[string]any) {
	if text, err := json.Marshal(r.Options); err == nil {
		_ = json.Unmarshal(text, &options)
	}
	return options
}
