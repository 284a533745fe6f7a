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

type format struct {
	what       string
	extensions []string
	magic      string
	read       readFunc // nil for a format that is only recognised
	wayRound   string   // what to do instead, when read is nil
	// inspect is nil if the way to learn the contents is to read them.
	inspect func(ctx context.Context, src *source, opts Options) (*Contents, error)
	// open is set for a format of typed columns.
	open func(*source) (*frame, error)
	// flags are those of checkFlags that apply.
	flags []string
	// seeks is set if the reader calls ReadAt rather than stream, so gzip must be undone first.
	seeks bool
}

var textFormat = format{what: "delimited text", read: streamed(readText), flags: []string{"--transpose", "--id-column", "--drop", "--labels"}}

const npyMagic = "\x93NUMPY"

// formats lists everything but delimited text, which is what remains.
var formats = []format{
	{what: "a NumPy array", extensions: []string{".npy"}, magic: npyMagic, read: streamed(readNPY), flags: []string{"--transpose"}},
	hdf5Format,
	{what: "a Loom file", extensions: []string{".loom"}, wayRound: fromLoom},
	framed(format{what: "a Parquet file", extensions: []string{".parquet", ".pq"}, magic: "PAR1\x15"}, openParquet),
	framed(format{what: "an Arrow file", extensions: []string{".arrow", ".feather", ".ipc"}, magic: arrowMagic}, openArrow),
	framed(format{what: "an Arrow stream", extensions: []string{".arrows"}, magic: "\xff\xff\xff\xff"}, openArrow),
	{what: "a spreadsheet", extensions: []string{".xlsx", ".xlsm", ".ods"}, magic: "\xd0\xcf\x11\xe0",
		wayRound: "save the sheet as CSV"},
	{what: "a NumPy archive", extensions: []string{".npz"}, magic: "PK\x03\x04",
		read: readNPZ, inspect: inspectNPZ, flags: []string{"--transpose", "--use"}, seeks: true},
	{what: "a Matrix Market file", extensions: []string{".mtx"}, magic: "%%MatrixMarket",
		read: readMTX, inspect: inspectMTX, flags: []string{"--transpose", "--genome", "--feature-type", "--drop", "--labels", "--id-column"}},
	{what: "an R data file", extensions: []string{".rds", ".rdata", ".rda"},
		wayRound: "save the table with write.csv"},
	{what: "JSON", extensions: []string{".json", ".jsonl"},
		wayRound: `convert it with pandas.read_json(FILE).to_csv("table.csv")`},
	{what: "an archive", extensions: []string{".zip", ".tar", ".tgz", ".bz2", ".xz", ".zst", ".7z"},
		wayRound: "unpack it first (only gzip is read as it is)"},
}

// formatOf picks a format by extension, then by the first bytes.
func formatOf(in *input) (format, error) {
	ext, _ := extension(in.name)
	i := slices.IndexFunc(formats, func(f format) bool { return slices.Contains(f.extensions, ext) })
	if i < 0 {
		i = slices.IndexFunc(formats, func(f format) bool {
			return f.magic != "" && bytes.HasPrefix(in.start, []byte(f.magic))
		})
	}
	if i >= 0 && len(in.start) == 0 {
		return format{}, invalid.Errorf("%s is empty; copy or export the file again", in.name)
	}
	if i < 0 {
		return textFormat, nil
	}
	if f := formats[i]; f.read == nil {
		return f, invalid.Errorf("%s is %s, which sneq does not read; %s", in.name, f.what, f.wayRound)
	}
	return formats[i], nil
}

// extension returns a path's extension in lower case, looking past a final .gz.
func extension(path string) (ext string, gzipped bool) {
	path, gzipped = strings.CutSuffix(strings.ToLower(path), ".gz")
	return filepath.Ext(path), gzipped
}
