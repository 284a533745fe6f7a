// Package cellranger reads the .h5 matrices of 10x Genomics' Cell Ranger, versions 2 and 3. Package mtx reads its folders.
package cellranger

import (
	"context"
	"errors"
	"slices"

	"github.com/sneq/sneq/internal/format"
	"github.com/sneq/sneq/internal/format/dataset"
	"github.com/sneq/sneq/internal/format/internal/hdf5"
	"github.com/sneq/sneq/internal/format/internal/naming"
	"github.com/sneq/sneq/internal/format/internal/rowwise"
	"github.com/sneq/sneq/internal/format/internal/tenx"
	"github.com/sneq/sneq/internal/invalid"
)

// Format is told from other HDF5 files by Open.
var Format = &format.Format{What: "a Cell Ranger file", Flags: []string{"--genome", "--feature-type", "--labels", "--drop"}}

// calledCells is the label of a raw matrix that says which barcodes Cell Ranger took for cells.
const calledCells = "filtered_barcodes"

// A File is Cell Ranger's HDF5 output. Version 3 has one group, matrix, and version 2 has one for each genome.
type File struct {
	name    string
	root    *hdf5.Object
	genomes []string // nil for version 3
}

// Open refuses an HDF5 file that has no Cell Ranger matrix.
func Open(name string, root *hdf5.Object) (File, error) {
	f := File{name: name, root: root}
	for _, member := range root.Names() {
		group, err := root.Get(member)
		if err != nil {
			return f, err
		}
		if member == "matrix" && group.Has("features") {
			return File{name: name, root: root}, nil
		}
		if group.Has("gene_names") && group.Has("indptr") {
			f.genomes = append(f.genomes, member)
		}
	}
	if f.genomes == nil {
		return f, invalid.Errorf("%s is an HDF5 file with [%s], but neither AnnData nor a Cell Ranger matrix; "+
			"name Cell Ranger's filtered_feature_bc_matrix.h5, or load the matrix with h5py and save it with numpy.save", name,
			naming.QuoteList(root.Names(), 10))
	}
	return f, nil
}

// A rangerMatrix is one group of a File.
type rangerMatrix struct {
	rowwise.Shape
	group *hdf5.Object
	genes tenx.Features
}

// matrix opens the group of a genome, which version 3 ignores.
func (f File) matrix(genome string) (m rangerMatrix, err error) {
	names, ids := "gene_names", "genes"
	if f.genomes == nil {
		genome, names, ids = "matrix", "features/name", "features/id"
	}
	m.group, err = f.root.Get(genome)
	if err != nil {
		return m, err
	}
	sizes, err := m.group.Dataset("shape")
	if err != nil {
		return m, err
	}
	m.Name = f.name
	m.Columns, m.Rows, err = sizes.Pair()
	if err != nil {
		return m, err
	}
	if err := format.CheckShape(m.Name, m.Rows, int(m.Columns)); err != nil {
		return m, err
	}
	m.genes.Names, err = m.list(names, m.Columns)
	if err != nil {
		return m, err
	}
	// The matrix can be read without the ids.
	if listed, err := m.list(ids, m.Columns); err == nil {
		m.genes.IDs = listed
	}
	m.genes.Types, err = m.property("features/feature_type")
	if err != nil {
		return m, err
	}
	m.genes.Genomes, err = m.property("features/genome")
	return m, err
}

// property returns a value for each feature, or nil if the file has none. One value stands for all.
func (m rangerMatrix) property(path string) ([]string, error) {
	a, err := m.group.Dataset(path)
	if errors.Is(err, hdf5.ErrMissing) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	if a.Len() != 1 {
		return m.list(path, m.Columns)
	}
	one, err := a.Strings()
	return slices.Repeat(one, int(m.Columns)), err
}

func (m rangerMatrix) list(path string, length int64) ([]string, error) {
	a, err := m.group.Dataset(path)
	if err != nil {
		return nil, err
	}
	if a.Len() != length {
		return nil, m.Corrupt("%s has %d entries where the shape needs %d", path, a.Len(), length)
	}
	return a.Strings()
}

func (m rangerMatrix) emitRows(ctx context.Context, emit format.Emit) error {
	var vectors []rowwise.Vector
	for _, path := range []string{"indptr", "indices", "data"} {
		a, err := m.group.Dataset(path)
		if err != nil {
			return err
		}
		vectors = append(vectors, rowwise.HDF5Vector(a))
	}
	return rowwise.Compressed{Shape: m.Shape, Offsets: vectors[0], Indices: vectors[1], Values: vectors[2]}.EmitRows(ctx, emit)
}

// Read emits the counts of the chosen features, with a row for each barcode.
func (f File) Read(ctx context.Context, opts dataset.Options, emit format.Emit) (t *dataset.Table, err error) {
	groups := []string{""}
	if f.genomes != nil {
		groups, err = tenx.ChooseGenomes(f.name, opts.Genomes, f.genomes)
		if err != nil {
			return nil, err
		}
		opts.Genomes = nil
	}
	matrices := make([]rangerMatrix, len(groups))
	for i, genome := range groups {
		matrices[i], err = f.matrix(genome)
		if err != nil {
			return nil, err
		}
	}
	m := matrices[0]
	for _, want := range opts.LabelColumns {
		if want != calledCells || !m.group.Has(calledCells) || len(matrices) > 1 {
			return nil, invalid.Errorf("%s has no label column %s; give --labels a file", f.name, naming.Quote(want))
		}
	}
	if len(matrices) > 1 {
		return readGenomes(ctx, matrices, opts, emit)
	}
	t = &dataset.Table{Rows: m.Rows}
	keep, err := m.genes.Choose(f.name, opts, t)
	if err != nil {
		return nil, err
	}
	t.IDs, err = m.list("barcodes", m.Rows)
	if err != nil {
		return nil, err
	}
	if m.group.Has(calledCells) {
		called, err := m.list(calledCells, m.Rows)
		if err != nil {
			return nil, err
		}
		t.Labels = []dataset.Label{dataset.NewLabel(calledCells, called)}
	}
	return t, m.emitRows(ctx, rowwise.Select(emit, keep, int(m.Columns)))
}

// Inspect counts every feature, whatever the options would keep.
func (f File) Inspect(dataset.Options) (*dataset.Contents, error) {
	c := &dataset.Contents{Format: Format.What}
	groups := f.genomes
	if groups == nil {
		groups = []string{""}
	}
	for _, genome := range groups {
		m, err := f.matrix(genome)
		if err != nil {
			return nil, err
		}
		c.Matrices = append(c.Matrices, dataset.Matrix{Rows: m.Rows, Columns: m.Columns, Layout: "csr", Default: len(f.genomes) < 2})
		if f.genomes != nil {
			c.Genomes = append(c.Genomes, dataset.Count{Name: genome, Features: len(m.genes.Names)})
			continue
		}
		c.Genomes, c.FeatureTypes = tenx.Tally(m.genes.Genomes), tenx.Tally(m.genes.Types)
		if m.group.Has(calledCells) {
			c.Labels = []dataset.LabelColumn{{Name: calledCells}}
		}
	}
	return c, nil
}
