package rowwise

import (
	"context"

	"github.com/sneq/sneq/internal/format"
	"github.com/sneq/sneq/internal/format/internal/hdf5"
	"github.com/sneq/sneq/internal/format/internal/transpose"
	"github.com/sneq/sneq/internal/invalid"
)

// RunValues is how many values are read at a time.
const RunValues = 1 << 16

// A Vector is a stored array of numbers. float64 holds any real offset or index exactly.
type Vector struct {
	Length int64
	// Read fills dst with the values that start at from. The calls go through the vector once, in order,
	// and stay within its length.
	Read func(dst []float64, from int64) error
}

// A cursor steps through a vector.
type cursor struct {
	Vector
	buffer, ready []float64
	fetched       int64
}

// next returns up to n further values, of which there must be one. Cursors that keep in step give equal runs.
func (c *cursor) next(n int64) ([]float64, error) {
	if len(c.ready) == 0 {
		if c.buffer == nil {
			c.buffer = make([]float64, min(RunValues, c.Length))
		}
		c.ready = c.buffer[:min(RunValues, c.Length-c.fetched)]
		if err := c.Read(c.ready, c.fetched); err != nil {
			return nil, err
		}
		c.fetched += int64(len(c.ready))
	}
	run := c.ready[:min(n, int64(len(c.ready)))]
	c.ready = c.ready[len(run):]
	return run, nil
}

// Compressed is a sparse matrix in CSR or CSC form. Cell Ranger's genes × cells CSC is CSR here.
type Compressed struct {
	Shape
	ByColumn                 bool
	Offsets, Indices, Values Vector
}

// EmitRows checks the whole structure as it goes. A matrix by columns passes through a temporary file.
func (c Compressed) EmitRows(ctx context.Context, emit format.Emit) error {
	if err := c.CheckSparse(c.Values.Length); err != nil {
		return err
	}
	if !c.ByColumn {
		return c.scan(ctx, c.Rows, c.Columns, c.gatherRow(c.checked(emit)))
	}
	return c.Gather(ctx, emit, func(entries *transpose.Sorter) error {
		return c.scan(ctx, c.Columns, c.Rows, func(column int64, rows []uint32, values []float64, _ bool) error {
			for e, row := range rows {
				if err := entries.Add(row, uint32(column), values[e]); err != nil {
					return err
				}
			}
			return nil
		})
	})
}

// A runFunc takes some of the entries of a row or column. Each has at least one call, and the last has done set.
type runFunc func(line int64, indices []uint32, values []float64, done bool) error

func (c Compressed) gatherRow(emit transpose.Emit) runFunc {
	var (
		columns []uint32
		values  []float64
	)
	return func(row int64, moreColumns []uint32, moreValues []float64, done bool) error {
		if done && len(columns) == 0 {
			return emit(moreColumns, moreValues)
		}
		columns, values = append(columns, moreColumns...), append(values, moreValues...)
		if len(columns) > format.MaxLineCells {
			return invalid.Errorf("%s row %d has over %d entries; save the matrix again after sum_duplicates()",
				c.Name, row+1, format.MaxLineCells)
		}
		if !done {
			return nil
		}
		err := emit(columns, values)
		columns, values = columns[:0], values[:0]
		return err
	}
}

// scan visits the entries of each line, whose indices must be below limit.
func (c Compressed) scan(ctx context.Context, lines, limit int64, visit runFunc) error {
	count := c.Values.Length
	if c.Offsets.Length != lines+1 || c.Indices.Length != count {
		return c.Corrupt("it has %d offsets where its shape needs %d, and %d indices for %d values",
			c.Offsets.Length, lines+1, c.Indices.Length, count)
	}
	offsets, indices, values := cursor{Vector: c.Offsets}, cursor{Vector: c.Indices}, cursor{Vector: c.Values}
	var (
		at      int64
		checked []uint32
	)
	for line := int64(-1); line < lines; line++ {
		offset, err := offsets.next(1)
		if err != nil {
			return err
		}
		end, ok := AsIndex(offset[0], count+1)
		if !ok || end < at || line < 0 && end != 0 || line == lines-1 && end != count {
			return c.Corrupt("offset %d is %.0f, but offsets must rise from 0 to %d", line+1, offset[0], count)
		}
		for done := line < 0; !done; {
			var rawIndices, run []float64
			if at < end {
				rawIndices, err = indices.next(end - at)
				if err != nil {
					return err
				}
				run, err = values.next(end - at)
				if err != nil {
					return err
				}
			}
			checked, err = c.asIndices(checked[:0], rawIndices, at, limit)
			if err != nil {
				return err
			}
			at += int64(len(run))
			done = at == end
			if err := visit(line, checked, run, done); err != nil {
				return err
			}
			if err := ctx.Err(); err != nil {
				return err
			}
		}
	}
	return nil
}

// AsIndex reports whether v is a whole number from 0 to below limit.
func AsIndex(v float64, limit int64) (int64, bool) {
	i := int64(v)
	return i, float64(i) == v && i >= 0 && i < limit
}

// asIndices appends the indices of the entries that start at from.
func (s Shape) asIndices(dst []uint32, raw []float64, from, limit int64) ([]uint32, error) {
	for e, v := range raw {
		i, ok := AsIndex(v, limit)
		if !ok {
			return nil, s.Corrupt("entry %d has the index %v, outside 0 to %d", from+int64(e), v, limit-1)
		}
		dst = append(dst, uint32(i))
	}
	return dst, nil
}

// Corrupt refuses the matrix for a fault in its structure.
func (s Shape) Corrupt(format string, args ...any) error {
	return invalid.Errorf("%s is corrupt: "+format+"; copy or save the file again", append([]any{s.Name}, args...)...)
}

// HDF5Vector reads an HDF5 array.
func HDF5Vector(a *hdf5.Array) Vector { return Vector{a.Len(), a.Read} }
