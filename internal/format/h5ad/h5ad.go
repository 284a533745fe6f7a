package h5ad

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/sneq/sneq/internal/format"
	"github.com/sneq/sneq/internal/format/dataset"
	"github.com/sneq/sneq/internal/format/internal/anndata"
	"github.com/sneq/sneq/internal/format/internal/hdf5"
	"github.com/sneq/sneq/internal/format/internal/naming"
	"github.com/sneq/sneq/internal/format/internal/role"
	"github.com/sneq/sneq/internal/format/internal/rowwise"
	"github.com/sneq/sneq/internal/invalid"
)

const principalComponents = "obsm/X_pca"

// Format is told from other HDF5 files by Is.
var Format = &format.Format{What: "an AnnData file", Flags: []string{"--use", "--labels", "--id-column", "--drop"}}

type File struct {
	name string
	*anndata.File
}

func Is(root *hdf5.Object) bool { return anndata.Is(root) }

func Open(name string, root *hdf5.Object) (File, error) {
	file, err := anndata.Open(root)
	return File{name, file}, err
}

func (f File) Read(ctx context.Context, opts dataset.Options, emit format.Emit) (*dataset.Table, error) {
	t := &dataset.Table{}
	name, err := f.choose(opts, t)
	if err != nil {
		return nil, err
	}
	if dataset.Pairwise(name) && strings.HasSuffix(name, "connectivities") {
		return nil, invalid.Errorf("%s %s holds similarities, and sneq maps distances; give --use %s",
			f.name, naming.FlagValue(name), naming.FlagValue(strings.TrimSuffix(name, "connectivities")+"distances"))
	}
	m, err := f.Matrix(name)
	if err != nil {
		return nil, err
	}
	s := rowwise.Shape{Name: f.name + " " + naming.FlagValue(name), Rows: m.Rows, Columns: m.Columns}
	if err := s.CheckSparse(format.MaxRows); err != nil { // only its size, which a dense matrix must also keep to
		return nil, err
	}
	t.Matrix, t.Rows, t.Columns, t.SingleCell = name, m.Rows, int(m.Columns), m.Genes
	features, genes, err := f.Features(m)
	if err != nil {
		return nil, err
	}
	t.Features, t.Aliases = features, otherNames(features, genes)
	places, droppedObs, err := role.ChooseFeatures(t, f.name, opts, f.Obs.Columns)
	if err != nil {
		return nil, err
	}
	emit, opts.Drop = rowwise.Select(emit, places, int(m.Columns)), droppedObs
	if err := f.annotate(t, opts); err != nil {
		return nil, err
	}
	if m.Layout == anndata.Dense {
		return t, s.EmitDense(ctx, m.Read, emit)
	}
	return t, rowwise.Compressed{Shape: s, ByColumn: m.Layout == anndata.CSC, Offsets: rowwise.HDF5Vector(m.Indptr), Indices: rowwise.HDF5Vector(m.Indices), Values: rowwise.HDF5Vector(m.Data)}.EmitRows(ctx, emit)
}

// usual returns the matrix to read without --use, or "".
func (f File) usual(opts dataset.Options) string {
	if first := cmp.Or(opts.Like, principalComponents); slices.Contains(f.Matrices, first) && !dataset.Fitted(opts.Like) {
		return first
	}
	if slices.Contains(f.Matrices, "X") {
		return "X"
	}
	return ""
}

func (f File) choose(opts dataset.Options, t *dataset.Table) (string, error) {
	if len(f.Matrices) == 0 {
		return "", invalid.Errorf("%s has no matrix in X, layers, raw, obsm or obsp; save the object again with its values", f.name)
	}
	if opts.Use != "" {
		return f.find(opts.Use)
	}
	name := f.usual(opts)
	if name == "" {
		return "", invalid.Errorf("%s has no X; choose from %s with --use", f.name, naming.QuoteList(f.Matrices, 30))
	}
	if others := slices.DeleteFunc(slices.Clone(f.Matrices), func(other string) bool { return other == name }); len(others) > 0 {
		t.Notef("the matrix read is %s; --use picks another from %s", name, naming.QuoteList(others, 10))
	} else {
		t.Notef("the matrix read is %s, the only one", name)
	}
	return name, nil
}

// find also takes a name without its group, such as X_pca, if only one matrix has it.
func (f File) find(want string) (string, error) {
	name := strings.TrimPrefix(want, "/")
	if name == "raw/X" || name == "raw.X" {
		name = "raw"
	}
	found := naming.Match(f.Matrices, name)
	if found == nil {
		var short []string
		for _, name := range f.Matrices {
			short = append(short, path.Base(name))
		}
		found = naming.Match(short, name)
	}
	if len(found) != 1 {
		return "", naming.Unknown(f.name, "--use", want, f.Matrices)
	}
	return f.Matrices[found[0]], nil
}

func (f File) Inspect(opts dataset.Options) (*dataset.Contents, error) {
	c := &dataset.Contents{Format: Format.What, Matrices: []dataset.Matrix{}}
	for _, name := range f.Matrices {
		if m, err := f.Matrix(name); err == nil {
			c.Matrices = append(c.Matrices, dataset.Matrix{Name: name, Rows: m.Rows, Columns: m.Columns, Layout: m.Layout, Default: name == f.usual(opts)})
		} else if errors.Is(err, hdf5.ErrUnsupported) {
			c.Notes = append(c.Notes, err.Error())
		} else {
			return nil, err
		}
	}
	for _, name := range f.Obs.Columns {
		if column, err := f.Obs.Column(name); err == nil {
			c.Labels = append(c.Labels, dataset.LabelColumn{Name: name, Numeric: column.Numeric(), Levels: int(column.Categories())})
		} else if errors.Is(err, hdf5.ErrUnsupported) {
			c.Notes = append(c.Notes, err.Error())
		} else {
			return nil, err
		}
	}
	return c, nil
}
