package numpy

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/klauspost/compress/zip"

	"github.com/sneq/sneq/internal/format"
	"github.com/sneq/sneq/internal/format/dataset"
	"github.com/sneq/sneq/internal/format/internal/naming"
	"github.com/sneq/sneq/internal/invalid"
)

// NPZ is what numpy.savez and scipy.sparse.save_npz write.
var NPZ = &format.Format{
	What: "a NumPy archive", Extensions: []string{".npz"}, Magic: "PK\x03\x04", Seeks: true,
	Read: readNPZ, Inspect: inspectNPZ, Flags: []string{"--transpose", "--use"},
}

const maxArrays = 10_000

// An archive is a .npz file: a zip of NumPy arrays, which may be the parts of a SciPy sparse matrix.
type archive struct {
	*format.Source
	names   []string
	members map[string]*zip.File
}

func openArchive(src *format.Source) (*archive, error) {
	z, err := zip.NewReader(src, src.Size)
	if err != nil {
		return nil, format.Damaged(src.Name, err)
	}
	a := &archive{Source: src, members: map[string]*zip.File{}}
	for _, member := range z.File {
		if name, ok := strings.CutSuffix(member.Name, ".npy"); ok {
			a.names, a.members[name] = append(a.names, name), member
		}
	}
	if a.names == nil {
		return nil, invalid.Errorf("%s is an archive with no NumPy array; "+
			"unpack it first (only gzip is read as it is), or save a spreadsheet as CSV", src.Name)
	}
	if len(a.names) > maxArrays {
		return nil, invalid.Errorf("%s has %d arrays, and the limit is %d; save one array of rows by features",
			src.Name, len(a.names), maxArrays)
	}
	return a, nil
}

func (a *archive) isSparse() bool {
	return a.members["format"] != nil && a.members["shape"] != nil && a.members["data"] != nil
}

// member returns an array's file. Reading it to the end verifies its checksum.
func (a *archive) member(name string) (*format.Stream, error) {
	if a.members[name] == nil {
		return nil, invalid.Errorf("%s lacks the array %s; save it again with scipy.sparse.save_npz", a.Name, naming.Quote(name))
	}
	r, err := a.members[name].Open()
	if err != nil {
		return nil, format.Damaged(a.Name, err)
	}
	return format.OpenStream(a.Context, a.Name+" array "+naming.Quote(name), &memberReader{a.Name, r}, 0)
}

// memberReader blames the file for the errors of unzipping.
type memberReader struct {
	name string
	r    io.Reader
}

func (m *memberReader) Read(p []byte) (int, error) {
	n, err := m.r.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = format.Damaged(m.name, err)
	}
	return n, err
}

func (a *archive) array(name string) (*npyArray, error) {
	in, err := a.member(name)
	if err != nil {
		return nil, err
	}
	return readNPYHeader(in)
}

// matrices lists the arrays of numbers. The default is the only one, or else the only one with several columns.
func (a *archive) matrices() (matrices []dataset.Matrix) {
	var wide []int
	for _, name := range a.names {
		if array, err := a.array(name); err == nil {
			if array.columns > 1 {
				wide = append(wide, len(matrices))
			}
			matrices = append(matrices, dataset.Matrix{Name: name, Rows: int64(array.rows), Columns: int64(array.columns), Layout: "dense"})
		}
	}
	if len(wide) == 1 {
		matrices[wide[0]].Default = true
	} else if len(matrices) == 1 {
		matrices[0].Default = true
	}
	return matrices
}

func (a *archive) choose(use string) (string, error) {
	if use != "" {
		if found := naming.Match(a.names, use); found != nil {
			return a.names[found[0]], nil
		}
		return "", naming.Unknown(a.Name, "--use", use, a.names)
	}
	if len(a.names) == 1 {
		return a.names[0], nil
	}
	matrices := a.matrices()
	if i := slices.IndexFunc(matrices, func(m dataset.Matrix) bool { return m.Default }); i >= 0 {
		return matrices[i].Name, nil
	}
	return "", invalid.Errorf("%s has %d arrays (%s); choose one with --use", a.Name, len(a.names), naming.QuoteList(a.names, 10))
}

func readNPZ(ctx context.Context, src *format.Source, opts dataset.Options, emit format.Emit) (*dataset.Table, error) {
	a, err := openArchive(src)
	if err != nil {
		return nil, err
	}
	if a.isSparse() {
		return a.readSparse(ctx, opts, emit)
	}
	name, err := a.choose(opts.Use)
	if err != nil {
		return nil, err
	}
	in, err := a.member(name)
	if err != nil {
		return nil, err
	}
	t, err := ReadNPY(ctx, in, opts, emit.Dense)
	if err == nil && opts.Use == "" && len(a.names) > 1 {
		t.Notef("the array %s is read; --use changes that", naming.Quote(name))
	}
	return t, err
}

func inspectNPZ(_ context.Context, src *format.Source, opts dataset.Options) (*dataset.Contents, error) {
	a, err := openArchive(src)
	if err != nil {
		return nil, err
	}
	c := &dataset.Contents{}
	if a.isSparse() {
		s, layout, err := a.describeSparse()
		if err != nil {
			return nil, err
		}
		c.Matrices = []dataset.Matrix{{Rows: s.Rows, Columns: s.Columns, Layout: layout, Default: true}}
	} else {
		c.Matrices = a.matrices()
	}
	for i, m := range c.Matrices {
		if opts.Transpose {
			c.Matrices[i].Rows, c.Matrices[i].Columns = m.Columns, m.Rows
		}
	}
	return c, nil
}
