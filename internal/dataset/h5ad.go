package dataset

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/sneq/sneq/internal/anndata"
	"github.com/sneq/sneq/internal/hdf5"
	"github.com/sneq/sneq/internal/invalid"
)

const principalComponents = "obsm/X_pca"

// Fitted reports whether a matrix of that name was fitted to its own file's rows, so that another file's does not match it.
func Fitted(matrix string) bool { return strings.HasPrefix(matrix, "obsm/") || Pairwise(matrix) }

// Pairwise reports whether a matrix of that name has a value for each pair of rows, such as their distance.
func Pairwise(matrix string) bool { return strings.HasPrefix(matrix, "obsp/") }

// annDataFormat is told from other HDF5 files by Is.
var annDataFormat = &format{what: "an AnnData file", flags: []string{"--use", "--labels", "--id-column", "--drop"}}

type annDataFile struct {
	name string
	*anndata.File
}

func isAnnData(root *hdf5.Object) bool { return anndata.Is(root) }

func openAnnData(name string, root *hdf5.Object) (annDataFile, error) {
	file, err := anndata.Open(root)
	return annDataFile{name, file}, err
}

func (f annDataFile) read(ctx context.Context, opts Options, emit emitFunc) (*Table, error) {
	t := &Table{}
	name, err := f.choose(opts, t)
	if err != nil {
		return nil, err
	}
	if Pairwise(name) && strings.HasSuffix(name, "connectivities") {
		return nil, invalid.Errorf("%s %s holds similarities, and sneq maps distances; give --use %s",
			f.name, flagValue(name), flagValue(strings.TrimSuffix(name, "connectivities")+"distances"))
	}
	m, err := f.Matrix(name)
	if err != nil {
		return nil, err
	}
	s := shape{f.name + " " + flagValue(name), m.Rows, m.Columns}
	if err := s.checkSparse(maxRows); err != nil { // only its size, which a dense matrix must also keep to
		return nil, err
	}
	t.Matrix, t.Rows, t.Columns, t.SingleCell = name, m.Rows, int(m.Columns), m.Genes
	features, genes, err := f.Features(m)
	if err != nil {
		return nil, err
	}
	t.Features, t.Aliases = features, otherNames(features, genes)
	places, droppedObs, err := chooseFeatures(t, f.name, opts, f.Obs.Columns)
	if err != nil {
		return nil, err
	}
	emit, opts.Drop = selecting(emit, places, int(m.Columns)), droppedObs
	if err := f.annotate(t, opts); err != nil {
		return nil, err
	}
	if m.Layout == anndata.Dense {
		return t, s.emitDense(ctx, m.Read, emit)
	}
	return t, compressed{s, m.Layout == anndata.CSC, h5Vector(m.Indptr), h5Vector(m.Indices), h5Vector(m.Data)}.emitRows(ctx, emit)
}

// usual returns the matrix to read without --use, or "".
func (f annDataFile) usual(opts Options) string {
	if first := cmp.Or(opts.Like, principalComponents); slices.Contains(f.Matrices, first) && !Fitted(opts.Like) {
		return first
	}
	if slices.Contains(f.Matrices, "X") {
		return "X"
	}
	return ""
}

func (f annDataFile) choose(opts Options, t *Table) (string, error) {
	if len(f.Matrices) == 0 {
		return "", invalid.Errorf("%s has no matrix in X, layers, raw, obsm or obsp; save the object again with its values", f.name)
	}
	if opts.Use != "" {
		return f.find(opts.Use)
	}
	name := f.usual(opts)
	if name == "" {
		return "", invalid.Errorf("%s has no X; choose from %s with --use", f.name, quoteList(f.Matrices, 30))
	}
	if others := slices.DeleteFunc(slices.Clone(f.Matrices), func(other string) bool { return other == name }); len(others) > 0 {
		t.notef("the matrix read is %s; --use picks another from %s", name, quoteList(others, 10))
	} else {
		t.notef("the matrix read is %s, the only one", name)
	}
	return name, nil
}

// find also takes a name without its group, such as X_pca, if only one matrix has it.
func (f annDataFile) find(want string) (string, error) {
	name := strings.TrimPrefix(want, "/")
	if name == "raw/X" || name == "raw.X" {
		name = "raw"
	}
	found := matchName(f.Matrices, name)
	if found == nil {
		var short []string
		for _, name := range f.Matrices {
			short = append(short, path.Base(name))
		}
		found = matchName(short, name)
	}
	if len(found) != 1 {
		return "", unknownName(f.name, "--use", want, f.Matrices)
	}
	return f.Matrices[found[0]], nil
}

func (f annDataFile) inspect(opts Options) (*Contents, error) {
	c := &Contents{Format: annDataFormat.what, Matrices: []Matrix{}}
	for _, name := range f.Matrices {
		if m, err := f.Matrix(name); err == nil {
			c.Matrices = append(c.Matrices, Matrix{name, m.Rows, m.Columns, m.Layout, name == f.usual(opts)})
		} else if errors.Is(err, hdf5.ErrUnsupported) {
			c.Notes = append(c.Notes, err.Error())
		} else {
			return nil, err
		}
	}
	for _, name := range f.Obs.Columns {
		if column, err := f.Obs.Column(name); err == nil {
			c.Labels = append(c.Labels, LabelColumn{name, column.Numeric(), int(column.Categories())})
		} else if errors.Is(err, hdf5.ErrUnsupported) {
			c.Notes = append(c.Notes, err.Error())
		} else {
			return nil, err
		}
	}
	return c, nil
}
