package dataset

import (
	"bytes"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sneq/sneq/internal/invalid"
)

// readFunc reads one format, under the contract of File.Read.
type readFunc func(ctx context.Context, src *source, opts Options, emit emitFunc) (*Table, error)

// A format is a kind of file, with the means to recognise and read it.
type format struct {
	what       string // for messages, such as "a NumPy array"
	extensions []string
	magic      string
	read       readFunc // nil for a format that is only recognised
	wayRound   string   // what to do instead, when read is nil
	// inspect is nil if the way to learn the contents is to read them.
	inspect func(ctx context.Context, src *source, opts Options) (*Contents, error)
	// flags are those of checkFlags that apply.
	flags []string
	// columnar is set if a column may hold anything, where a matrix has only features.
	columnar bool
	// seeks is set if the reader calls ReadAt rather than stream, so gzip must be undone first.
	seeks bool
}

// npyMagic starts a .npy file.
const npyMagic = "\x93NUMPY"

// extension returns a path's extension in lower case, looking past a final .gz.
func extension(path string) (ext string, gzipped bool) {
	path, gzipped = strings.CutSuffix(strings.ToLower(path), ".gz")
	return filepath.Ext(path), gzipped
}

// formats are told apart by extension, and then by their first bytes, in this order. Whatever remains is delimited text.
var formats = []*format{
	npyFormat,
	hdf5Format,
	parquetFormat,
	arrowFileFormat,
	arrowStreamFormat,
	npzFormat,
	mtxFormat,
	loomFormat,
	{what: "a spreadsheet", extensions: []string{".xlsx", ".xlsm", ".ods"}, magic: "\xd0\xcf\x11\xe0", wayRound: "save the sheet as CSV"},
	{what: "an R data file", extensions: []string{".rds", ".rdata", ".rda"}, wayRound: "save the table with write.csv"},
	{what: "JSON", extensions: []string{".json", ".jsonl"}, wayRound: `convert it with pandas.read_json(FILE).to_csv("table.csv")`},
	{what: "an archive", extensions: []string{".zip", ".tar", ".tgz", ".bz2", ".xz", ".zst", ".7z"},
		wayRound: "unpack it first (only gzip is read as it is)"},
}

var loomFormat = &format{what: "a Loom file", extensions: []string{".loom"},
	wayRound: `convert it with anndata.io.read_loom(FILE).write_h5ad("cells.h5ad")`}

// formatOf returns a file's format, and refuses one that sneq does not read.
func formatOf(in *input) (*format, error) {
	ext, _ := extension(in.name)
	i := slices.IndexFunc(formats, func(f *format) bool { return slices.Contains(f.extensions, ext) })
	if i < 0 {
		i = slices.IndexFunc(formats, func(f *format) bool { return f.magic != "" && bytes.HasPrefix(in.start, []byte(f.magic)) })
	}
	switch {
	case i < 0:
		return textFormat, nil
	case len(in.start) == 0:
		return nil, invalid.Errorf("%s is empty; copy or export the file again", in.name)
	case formats[i].read == nil:
		return nil, unread(in.name, formats[i])
	}
	return formats[i], nil
}

func unread(name string, f *format) error {
	return invalid.Errorf("%s is %s, which sneq does not read; %s", name, f.what, f.wayRound)
}
