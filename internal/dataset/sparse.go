package dataset

import (
	"context"
	"slices"

	"github.com/sneq/sneq/internal/element"
	"github.com/sneq/sneq/internal/invalid"
	"github.com/sneq/sneq/internal/numeric/matrix"
	"github.com/sneq/sneq/internal/transpose"
)

// A sparse matrix may have freeEmptyRows rows, and rowsPerValue more for each value.
const (
	freeEmptyRows = 1 << 16
	rowsPerValue  = 64
)

// A shape is a matrix's size as sneq reads it, with a row for each point.
type shape struct {
	name          string // the matrix's, for messages, such as "pbmc.h5ad X"
	rows, columns int64
}

func (s shape) transposed() shape { return shape{s.name, s.columns, s.rows} }

// checkSparse refuses a sparse matrix that is past the limits, or that has rows out of all proportion to its
// values. Empty rows take no room in a file, so a few bytes could claim hours of work.
func (s shape) checkSparse(values int64) error {
	if s.rows < 0 || s.columns < 0 || s.columns == 0 && s.rows > 0 {
		return invalid.Errorf("%s has the shape %d x %d; save a matrix of rows by features", s.name, s.rows, s.columns)
	}
	if err := checkShape(s.name, s.rows, int(s.columns)); err != nil {
		return err
	}
	if (s.rows-freeEmptyRows)/rowsPerValue > values {
		return invalid.Errorf("%s has %d rows but only %d values; check that the file is sound, or remove its empty rows", s.name, s.rows, values)
	}
	return nil
}

// notFinite takes a place that counts from 0.
func (s shape) notFinite(row, column int64, v float64) error {
	return invalid.Errorf("%s row %d, column %d (counting from 1): %v is not a finite number; fill it in or remove the row", s.name, row+1, column+1, v)
}

// checked returns a function that takes the rows in order, each with its entries in any order, and emits them
// sorted, summed and finite. The columns must be in range.
func (s shape) checked(emit emitFunc) transpose.Emit {
	var (
		order sorter
		done  int64
	)
	return func(columns []uint32, values []float64) error {
		row := order.tidy(matrix.Row{Width: int(s.columns), Columns: columns, Values: values})
		for e, v := range row.Values {
			if !element.IsFinite(v) {
				return s.notFinite(done, int64(row.Columns[e]), v)
			}
		}
		done++
		return emit(row)
	}
}

// gather emits the rows of a matrix whose entries fill adds in any order. They must be within the shape.
func (s shape) gather(ctx context.Context, emit emitFunc, fill func(*transpose.Sorter) error) error {
	entries := transpose.New(s.rows)
	defer entries.Close()
	if err := fill(entries); err != nil {
		return err
	}
	return entries.Rows(ctx, s.checked(emit))
}

// A sorter is the memory for putting rows in order.
type sorter struct {
	keys []uint64
	row  matrix.Row
}

// tidy returns a sparse row with increasing columns, having summed repeats in the order given.
func (s *sorter) tidy(row matrix.Row) matrix.Row {
	rising := true
	for e := 1; e < len(row.Columns) && rising; e++ {
		rising = row.Columns[e-1] < row.Columns[e]
	}
	if rising {
		return row
	}
	s.keys = s.keys[:0]
	for e, column := range row.Columns {
		s.keys = append(s.keys, uint64(column)<<32|uint64(e))
	}
	slices.Sort(s.keys)
	columns, values := s.row.Columns[:0], s.row.Values[:0]
	for _, key := range s.keys {
		column, v := uint32(key>>32), row.Values[uint32(key)]
		if last := len(columns) - 1; last >= 0 && columns[last] == column {
			values[last] += v
		} else {
			columns, values = append(columns, column), append(values, v)
		}
	}
	s.row = matrix.Row{Width: row.Width, Columns: columns, Values: values}
	return s.row
}

// selecting returns an emitFunc for rows of this width, which passes on the kept columns in keep's order.
// No column may be kept twice.
func selecting(emit emitFunc, keep []int, width int) emitFunc {
	if len(keep) == width && slices.IsSorted(keep) {
		return emit
	}
	places := slices.Repeat([]int32{-1}, width)
	for place, column := range keep {
		places[column] = int32(place)
	}
	var order sorter
	kept := matrix.Row{Width: len(keep)}
	return func(row matrix.Row) error {
		kept.Columns, kept.Values = kept.Columns[:0], kept.Values[:0]
		if len(row.Values) == row.Width {
			for _, column := range keep {
				kept.Values = append(kept.Values, row.Values[column])
			}
			return emit.dense(kept.Values)
		}
		for e, column := range row.Columns {
			if place := places[column]; place >= 0 {
				kept.Columns, kept.Values = append(kept.Columns, uint32(place)), append(kept.Values, row.Values[e])
			}
		}
		return emit(order.tidy(kept))
	}
}
