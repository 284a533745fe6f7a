package mapfile

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/sneq/sneq/internal/format/dataset"
	"github.com/sneq/sneq/internal/format/internal/pick"
	"github.com/sneq/sneq/internal/format/load"
	"github.com/sneq/sneq/internal/invalid"
	"github.com/sneq/sneq/internal/numeric/matrix"
)

// A Start is a table of positions.
type Start struct{ *load.File }

// Read gives only the ids and positions of a map that Write wrote, whatever its other columns hold.
// It reads any other table as File does.
func (s Start) Read(ctx context.Context, emit func(matrix.Row) error, progress func(done, total int64)) (*dataset.Table, error) {
	m, err := readMap(s.Source(ctx))
	if errors.Is(err, invalid.Err) || m.rearranged {
		return s.File.Read(ctx, emit, progress)
	} else if err != nil {
		return nil, err
	}
	t := &dataset.Table{Rows: int64(m.Rows()), Columns: m.Dims}
	t.IDs, err = s.ids(ctx, m.Map)
	if err != nil {
		return nil, err
	}
	values := m.Y
	if _, images := m.CutImages(); images != nil {
		values, t.Columns = images, len(images)/m.Rows()
	}
	for column := range t.Columns {
		name := fmt.Sprint("tsne", column+1)
		if column >= m.Dims {
			name = dataset.ImageColumn(column, m.Dims)
		}
		t.Features = append(t.Features, name)
	}
	row := make([]float64, t.Columns)
	for position := range slices.Chunk(values, t.Columns) {
		for column, v := range position {
			row[column] = float64(v)
		}
		if err := emit(matrix.DenseRow(row)); err != nil {
			return nil, err
		}
	}
	return t, nil
}

// ids returns those before the map's axes if they tell its rows apart. Otherwise the table may be another
// program's, with its ids in some other column.
func (s Start) ids(ctx context.Context, m dataset.Map) ([]string, error) {
	if len(pick.Places(m.IDs)) == m.Rows() {
		return m.IDs, nil
	}
	t, err := s.File.Read(ctx, func(matrix.Row) error { return nil }, func(_, _ int64) {})
	if errors.Is(err, invalid.Err) {
		return m.IDs, nil
	} else if err != nil {
		return nil, err
	}
	return t.IDs, nil
}
