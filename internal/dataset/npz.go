package dataset

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/klauspost/compress/zip"

	"github.com/sneq/sneq/internal/invalid"
)

// npzFormat is what numpy.savez and scipy.sparse.save_npz write.
var npzFormat = &format{
	what: "a NumPy archive", extensions: []string{".npz"}, magic: "PK\x03\x04", seeks: true,
	read: readNPZ, inspect: inspectNPZ, flags: []string{"--transpose", "--use"},
}

const maxArrays = 10_000

// An archive is a .npz file: a zip of NumPy arrays, which may be the parts of a SciPy sparse matrix.
type archive struct {
	*source
	names   []string
	members map[string]*zip.File
}

func openArchive(src *source) (*archive, error) {
	z, err := zip.NewReader(src, src.size)
	if err != nil {
		return nil, damaged(src.name, err)
	}
	a := &archive{source: src, members: map[string]*zip.File{}}
	for _, member := range z.File {
		if name, ok := strings.CutSuffix(member.Name, ".npy"); ok {
			a.names, a.members[name] = append(a.names, name), member
		}
	}
	if a.names == nil {
		return nil, invalid.Errorf("%s is an archive with no NumPy array; unpack it first (only gzip is read as it is), or save a spreadsheet as CSV", src.name)
	}
	if len(a.names) > maxArrays {
		return nil, invalid.Errorf("%s has %d arrays, and the limit is %d; save one array of rows by features", src.name, len(a.names), maxArrays)
	}
	return a, nil
}

func (a *archive) isSparse() bool {
	return a.members["format"] != nil && a.members["shape"] != nil && a.members["data"] != nil
}

// member returns an array's file. Reading it to the end verifies its checksum.
func (a *archive) member(name string) (*input, error) {
	if a.members[name] == nil {
		return nil, invalid.Errorf("%s lacks the array %s; save it again with scipy.sparse.save_npz", a.name, quote(name))
	}
	r, err := a.members[name].Open()
	if err != nil {
		return nil, damaged(a.name, err)
	}
	return openInput(a.ctx, a.name+" array "+quote(name), &memberReader{a.name, r}, 0)
}

// memberReader blames the file for the errors of unzipping.
type memberReader struct {
	name string
	r    io.Reader
}

func (m *memberReader) Read(p []byte) (int, error) {
	n, err := m.r.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = damaged(m.name, err)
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
func (a *archive) matrices() (matrices []Matrix) {
	var wide []int
	for _, name := range a.names {
		if array, err := a.array(name); err == nil {
			if array.columns > 1 {
				wide = append(wide, len(matrices))
			}
			matrices = append(matrices, Matrix{Name: name, Rows: int64(array.rows), Columns: int64(array.columns), Layout: "dense"})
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
		if found := matchName(a.names, use); found != nil {
			return a.names[found[0]], nil
		}
		return "", unknownName(a.name, "--use", use, a.names)
	}
	if len(a.names) == 1 {
		return a.names[0], nil
	}
	matrices := a.matrices()
	if i := slices.IndexFunc(matrices, func(m Matrix) bool { return m.Default }); i >= 0 {
		return matrices[i].Name, nil
	}
	return "", invalid.Errorf("%s has %d arrays (%s); choose one with --use", a.name, len(a.names), quoteList(a.names, 10))
}

func readNPZ(ctx context.Context, src *source, opts Options, emit emitFunc) (*Table, error) {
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
	t, err := readNPY(ctx, in, opts, emit.dense)
	if err == nil && opts.Use == "" && len(a.names) > 1 {
		t.notef("the array %s is read; --use changes that", quote(name))
	}
	return t, err
}

func inspectNPZ(_ context.Context, src *source, opts Options) (*Contents, error) {
	a, err := openArchive(src)
	if err != nil {
		return nil, err
	}
	c := &Contents{}
	if a.isSparse() {
		s, layout, err := a.describeSparse()
		if err != nil {
			return nil, err
		}
		c.Matrices = []Matrix{{"", s.rows, s.columns, layout, true}}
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
