package numpy

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/sneq/sneq/internal/format"
	"github.com/sneq/sneq/internal/format/dataset"
	"github.com/sneq/sneq/internal/format/internal/naming"
	"github.com/sneq/sneq/internal/format/internal/rowwise"
	"github.com/sneq/sneq/internal/invalid"
)

// describeSparse returns the shape and layout of what scipy.sparse.save_npz wrote.
func (a *archive) describeSparse() (s rowwise.Shape, layout string, err error) {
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
	layout = strings.ReplaceAll(string(content[length:]), "\x00", "")
	if !slices.Contains([]string{"csr", "csc", "coo"}, layout) {
		return s, "", invalid.Errorf("%s has the sparse format %s, which sneq does not read; save matrix.tocsr()",
			a.Name, naming.Quote(layout))
	}
	v, err := a.vectors("shape")
	if err != nil {
		return s, "", err
	}
	if v[0].Length != 2 {
		return s, "", invalid.Errorf("%s has %d dimensions, and a table has 2; save a matrix of rows by features", a.Name, v[0].Length)
	}
	var dims [2]float64
	err = v[0].Read(dims[:], 0)
	return rowwise.Shape{Name: a.Name, Rows: int64(dims[0]), Columns: int64(dims[1])}, layout, err
}

// vectors opens arrays of one dimension.
func (a *archive) vectors(names ...string) (vectors []rowwise.Vector, err error) {
	for _, name := range names {
		array, err := a.array(name)
		if err != nil {
			return nil, err
		}
		if array.columns != 1 {
			return nil, invalid.Errorf("%s has two dimensions; save the matrix again with scipy.sparse.save_npz", array.in.Name)
		}
		var raw []byte
		vectors = append(vectors, rowwise.Vector{Length: int64(array.rows), Read: func(dst []float64, from int64) error {
			raw = slices.Grow(raw[:0], len(dst)*array.Size)[:len(dst)*array.Size]
			if _, err := io.ReadFull(array.in, raw); err != nil {
				return array.explain(err)
			}
			array.Decode(dst, raw)
			if from+int64(len(dst)) == int64(array.rows) {
				return array.checkEnd()
			}
			return nil
		}})
	}
	return vectors, nil
}

func (a *archive) readSparse(ctx context.Context, opts dataset.Options, emit format.Emit) (*dataset.Table, error) {
	if opts.Use != "" {
		return nil, invalid.Errorf("%s holds one sparse matrix; leave out --use", a.Name)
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
		s = s.Transposed()
	}
	switch {
	case layout != "coo":
		byColumn := (layout == "csc") != opts.Transpose
		err = rowwise.Compressed{Shape: s, ByColumn: byColumn, Offsets: v[0], Indices: v[1], Values: v[2]}.EmitRows(ctx, emit)
	case opts.Transpose:
		err = s.EmitCoordinates(ctx, v[1], v[0], v[2], emit)
	default:
		err = s.EmitCoordinates(ctx, v[0], v[1], v[2], emit)
	}
	return &dataset.Table{Rows: s.Rows, Columns: int(s.Columns)}, err
}
