package dataset

import (
	"context"
	"errors"
	"slices"

	"github.com/sneq/sneq/internal/hdf5"
	"github.com/sneq/sneq/internal/invalid"
)

// rangerFormat is told from other HDF5 files by Open.
var rangerFormat = &format{what: "a Cell Ranger file", flags: []string{"--genome", "--feature-type", "--labels", "--drop"}}

// calledCells is the label of a raw matrix that says which barcodes Cell Ranger took for cells.
const calledCells = "filtered_barcodes"

// A rangerFile is Cell Ranger's HDF5 output. Version 3 has one group, matrix, and version 2 has one for each genome.
type rangerFile struct {
	name    string
	root    *hdf5.Object
	genomes []string // nil for version 3
}

func openRanger(name string, root *hdf5.Object) (rangerFile, error) {
	f := rangerFile{name: name, root: root}
	for _, member := range root.Names() {
		group, err := root.Get(member)
		if err != nil {
			return f, err
		}
		if member == "matrix" && group.Has("features") {
			return rangerFile{name: name, root: root}, nil
		}
		if group.Has("gene_names") && group.Has("indptr") {
			f.genomes = append(f.genomes, member)
		}
	}
	if f.genomes == nil {
		return f, invalid.Errorf("%s is an HDF5 file with [%s], but neither AnnData nor a Cell Ranger matrix; name Cell Ranger's filtered_feature_bc_matrix.h5, or load the matrix with h5py and save it with numpy.save", name, quoteList(root.Names(), 10))
	}
	return f, nil
}

// A rangerMatrix is one group of a rangerFile.
type rangerMatrix struct {
	shape
	group *hdf5.Object
	genes geneList
}

// matrix opens the group of a genome, which version 3 ignores.
func (f rangerFile) matrix(genome string) (m rangerMatrix, err error) {
	names, ids := "gene_names", "genes"
	if f.genomes == nil {
		genome, names, ids = "matrix", "features/name", "features/id"
	}
	if m.group, err = f.root.Get(genome); err != nil {
		return m, err
	}
	sizes, err := m.group.Dataset("shape")
	if err != nil {
		return m, err
	}
	m.name = f.name
	if m.columns, m.rows, err = sizes.Pair(); err != nil {
		return m, err
	}
	if err := checkShape(m.name, m.rows, int(m.columns)); err != nil {
		return m, err
	}
	if m.genes.names, err = m.list(names, m.columns); err != nil {
		return m, err
	}
	// The matrix can be read without the ids.
	if listed, err := m.list(ids, m.columns); err == nil {
		m.genes.ids = listed
	}
	if m.genes.types, err = m.property("features/feature_type"); err != nil {
		return m, err
	}
	m.genes.genomes, err = m.property("features/genome")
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
		return m.list(path, m.columns)
	}
	one, err := a.Strings()
	return slices.Repeat(one, int(m.columns)), err
}

func (m rangerMatrix) list(path string, length int64) ([]string, error) {
	a, err := m.group.Dataset(path)
	if err != nil {
		return nil, err
	}
	if a.Len() != length {
		return nil, m.corrupt("%s has %d entries where the shape needs %d", path, a.Len(), length)
	}
	return a.Strings()
}

func (m rangerMatrix) emitRows(ctx context.Context, emit emitFunc) error {
	var vectors []vector
	for _, path := range []string{"indptr", "indices", "data"} {
		a, err := m.group.Dataset(path)
		if err != nil {
			return err
		}
		vectors = append(vectors, h5Vector(a))
	}
	return compressed{shape: m.shape, offsets: vectors[0], indices: vectors[1], values: vectors[2]}.emitRows(ctx, emit)
}

func (f rangerFile) read(ctx context.Context, opts Options, emit emitFunc) (t *Table, err error) {
	groups := []string{""}
	if f.genomes != nil {
		if groups, err = chooseGenomes(f.name, opts.Genomes, f.genomes); err != nil {
			return nil, err
		}
		opts.Genomes = nil
	}
	matrices := make([]rangerMatrix, len(groups))
	for i, genome := range groups {
		if matrices[i], err = f.matrix(genome); err != nil {
			return nil, err
		}
	}
	m := matrices[0]
	for _, want := range opts.LabelColumns {
		if want != calledCells || !m.group.Has(calledCells) || len(matrices) > 1 {
			return nil, invalid.Errorf("%s has no label column %s; give --labels a file", f.name, quote(want))
		}
	}
	if len(matrices) > 1 {
		return readGenomes(ctx, matrices, opts, emit)
	}
	t = &Table{Rows: m.rows}
	keep, err := m.genes.choose(f.name, opts, t)
	if err != nil {
		return nil, err
	}
	if t.IDs, err = m.list("barcodes", m.rows); err != nil {
		return nil, err
	}
	if m.group.Has(calledCells) {
		called, err := m.list(calledCells, m.rows)
		if err != nil {
			return nil, err
		}
		t.Labels = []Label{NewLabel(calledCells, called)}
	}
	return t, m.emitRows(ctx, selecting(emit, keep, int(m.columns)))
}

// inspect counts every feature, whatever the options would keep.
func (f rangerFile) inspect(Options) (*Contents, error) {
	c := &Contents{Format: rangerFormat.what}
	groups := f.genomes
	if groups == nil {
		groups = []string{""}
	}
	for _, genome := range groups {
		m, err := f.matrix(genome)
		if err != nil {
			return nil, err
		}
		c.Matrices = append(c.Matrices, Matrix{"", m.rows, m.columns, "csr", len(f.genomes) < 2})
		if f.genomes != nil {
			c.Genomes = append(c.Genomes, Count{genome, len(m.genes.names)})
			continue
		}
		c.Genomes, c.FeatureTypes = tally(m.genes.genomes), tally(m.genes.types)
		if m.group.Has(calledCells) {
			c.Labels = []LabelColumn{{Name: calledCells}}
		}
	}
	return c, nil
}
