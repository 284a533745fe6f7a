package dataset

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/sneq/sneq/internal/invalid"
	"github.com/sneq/sneq/internal/transpose"
)

// describeSparse returns the shape and layout of what scipy.sparse.save_npz wrote.
func (a *archive) describeSparse() (s shape, layout string, err error) {
	in, err := a.member("format")
	if err != nil {
		return s, "", err
	}
	content, err := io.ReadAll(io.LimitReader(in, 1024))
	if err != nil {
		return s, "", err
	}
	_, length, _ := parseNPYHeader(content)
	// The name is bytes, or four bytes a letter.
	if layout = strings.ReplaceAll(string(content[length:]), "\x00", ""); !slices.Contains([]string{"csr", "csc", "coo"}, layout) {
		return s, "", invalid.Errorf("%s has the sparse format %s, which sneq does not read; save matrix.tocsr()", a.name, quote(layout))
	}
	v, err := a.vectors("shape")
	if err != nil {
		return s, "", err
	}
	if v[0].length != 2 {
		return s, "", invalid.Errorf("%s has %d dimensions, and a table has 2; save a matrix of rows by features", a.name, v[0].length)
	}
	var dims [2]float64
	err = v[0].read(dims[:], 0)
	return shape{a.name, int64(dims[0]), int64(dims[1])}, layout, err
}

// vectors opens arrays of one dimension.
func (a *archive) vectors(names ...string) (vectors []vector, err error) {
	for _, name := range names {
		array, err := a.array(name)
		if err != nil {
			return nil, err
		}
		if array.columns != 1 {
			return nil, invalid.Errorf("%s has two dimensions; save the matrix again with scipy.sparse.save_npz", array.in.name)
		}
		var raw []byte
		vectors = append(vectors, vector{int64(array.rows), func(dst []float64, from int64) error {
			raw = slices.Grow(raw[:0], len(dst)*array.Size)[:len(dst)*array.Size]
			if _, err := io.ReadFull(array.in, raw); err != nil {
				return array.explain(err)
			}
			if array.Decode(dst, raw); from+int64(len(dst)) == int64(array.rows) {
				return array.checkEnd()
			}
			return nil
		}})
	}
	return vectors, nil
}

func (a *archive) readSparse(ctx context.Context, opts Options, emit emitFunc) (*Table, error) {
	if opts.Use != "" {
		return nil, invalid.Errorf("%s holds one sparse matrix; leave out --use", a.name)
	}
	s, layout, err := a.describeSparse()
	if err != nil {
		return nil, err
	}
	names := []string{"indptr", "indices", "data"}
	if layout == "coo" {
		names = []string{"row", "col", "data"}
	}
	v, err := a.vectors(names...)
	if err != nil {
		return nil, err
	}
	if opts.Transpose {
		s = s.transposed()
	}
	switch {
	case layout != "coo":
		err = compressed{s, (layout == "csc") != opts.Transpose, v[0], v[1], v[2]}.emitRows(ctx, emit)
	case opts.Transpose:
		err = s.emitPlaces(ctx, v[1], v[0], v[2], emit)
	default:
		err = s.emitPlaces(ctx, v[0], v[1], v[2], emit)
	}
	return &Table{Rows: s.rows, Columns: int(s.columns)}, err
}

// emitPlaces emits a matrix in coordinate form.
func (s shape) emitPlaces(ctx context.Context, rows, columns, values vector, emit emitFunc) error {
	if err := s.checkSparse(values.length); err != nil {
		return err
	}
	if rows.length != values.length || columns.length != values.length {
		return s.corrupt("it has %d rows and %d columns for %d values", rows.length, columns.length, values.length)
	}
	cursors := [3]cursor{{vector: rows}, {vector: columns}, {vector: values}}
	return s.gather(ctx, emit, func(entries *transpose.Sorter) (err error) {
		var (
			runs   [3][]float64
			places [2][]uint32
		)
		for at := int64(0); at < values.length; at += int64(len(runs[2])) {
			for k := range runs {
				if runs[k], err = cursors[k].next(runValues); err != nil {
					return err
				}
			}
			for k, limit := range []int64{s.rows, s.columns} {
				if places[k], err = s.asIndices(places[k][:0], runs[k], at, limit); err != nil {
					return err
				}
			}
			for e, v := range runs[2] {
				if err := entries.Add(places[0][e], places[1][e], v); err != nil {
					return err
				}
			}
		}
		return nil
	})
}
