package dataset

import (
	"context"
	"slices"

	"github.com/sneq/sneq/internal/element"
	"github.com/sneq/sneq/internal/hdf5"
	"github.com/sneq/sneq/internal/invalid"
)

// hdf5Format is AnnData or Cell Ranger's output. The content decides, since people name both .h5.
var hdf5Format = &format{
	what: "an HDF5 file", extensions: []string{".h5ad", ".h5", ".hdf5"}, magic: hdf5.Magic, seeks: true,
	read: readHDF5, inspect: inspectHDF5, flags: slices.Concat(annDataFormat.flags, rangerFormat.flags),
}

// An hdf5Table is an HDF5 file in a layout that sneq knows.
type hdf5Table interface {
	read(ctx context.Context, opts Options, emit emitFunc) (*Table, error)
	inspect(opts Options) (*Contents, error)
}

func readHDF5(ctx context.Context, src *source, opts Options, emit emitFunc) (*Table, error) {
	file, err := openHDF5(src, opts)
	if err != nil {
		return nil, err
	}
	return file.read(ctx, opts, emit)
}

func inspectHDF5(_ context.Context, src *source, opts Options) (*Contents, error) {
	file, err := openHDF5(src, opts)
	if err != nil {
		return nil, err
	}
	return file.inspect(opts)
}

func openHDF5(src *source, opts Options) (hdf5Table, error) {
	root, err := hdf5.Open(src.name, src, src.size)
	if err != nil {
		return nil, err
	}
	switch {
	case isAnnData(root):
		if err := annDataFormat.checkFlags(src.name, opts); err != nil {
			return nil, err
		}
		return openAnnData(src.name, root)
	case root.Has("mod"):
		return nil, invalid.Errorf(`%s is a MuData file, which sneq does not read; save one modality with mdata["rna"].write_h5ad("rna.h5ad")`, src.name)
	case root.Has("row_attrs"):
		return nil, unread(src.name, loomFormat)
	}
	file, err := openRanger(src.name, root)
	if err != nil {
		return nil, err
	}
	return file, rangerFormat.checkFlags(src.name, opts)
}

// h5Vector reads an HDF5 array.
func h5Vector(a *hdf5.Array) vector { return vector{a.Len(), a.Read} }

// emitDense emits the rows of a matrix that read gives in row-major order.
func (s shape) emitDense(ctx context.Context, read func(dst []float64, from int64) error, emit emitFunc) error {
	block := max(1, runValues/max(1, s.columns))
	buffer := make([]float64, block*s.columns)
	for first := int64(0); first < s.rows; first += block {
		if err := ctx.Err(); err != nil {
			return err
		}
		values := buffer[:min(block, s.rows-first)*s.columns]
		if err := read(values, first*s.columns); err != nil {
			return err
		}
		for i, v := range values {
			if !element.IsFinite(v) {
				return s.notFinite(first+int64(i)/s.columns, int64(i)%s.columns, v)
			}
		}
		for row := range slices.Chunk(values, int(s.columns)) {
			if err := emit.dense(row); err != nil {
				return err
			}
		}
	}
	return nil
}
