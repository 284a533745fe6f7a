package dataset

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/sneq/sneq/internal/invalid"
)

// matrixPrefix returns what comes before "matrix.mtx" in the path of a file that may be a 10x matrix.
func matrixPrefix(path string) (prefix string, ok bool) {
	return strings.CutSuffix(strings.TrimSuffix(path, ".gz"), "matrix.mtx")
}

// listPaths returns where the features and the barcodes of a 10x matrix may be, the likeliest first.
func listPaths(path string) (features, barcodes []string) {
	prefix, ok := matrixPrefix(path)
	if !ok {
		return nil, nil
	}
	suffixes := []string{".tsv", ".tsv.gz"}
	if strings.HasSuffix(path, ".gz") {
		slices.Reverse(suffixes)
	}
	for _, suffix := range suffixes {
		features, barcodes = append(features, prefix+"features"+suffix, prefix+"genes"+suffix), append(barcodes, prefix+"barcodes"+suffix)
	}
	return features, barcodes
}

// openLists adds the lists that lie beside a 10x matrix, which has both or neither.
func (f *File) openLists(ctx context.Context, path string) error {
	features, barcodes := listPaths(path)
	var missing []string
	var forbidden error // which is also how S3 answers for a missing object, without the right to list
	for _, paths := range [][]string{features, barcodes} {
		had := len(f.parts)
		for i := 0; i < len(paths) && len(f.parts) == had; i++ {
			switch b, err := openBlob(ctx, paths[i], nil); {
			case err == nil:
				f.parts = append(f.parts, part{paths[i], b})
			case errors.Is(err, fs.ErrPermission):
				forbidden = cmp.Or(forbidden, err)
			case !errors.Is(err, fs.ErrNotExist):
				return err
			}
		}
		if len(f.parts) == had && paths != nil {
			missing = append(missing, paths[0])
		}
	}
	if len(missing) == 1 && forbidden == nil {
		return invalid.Errorf("%s has %s beside it, but not %s; a 10x matrix needs both", path, f.parts[1].name, missing[0])
	} else if missing != nil {
		return forbidden
	}
	return nil
}

// tenX is what the lists say of a 10x matrix.
type tenX struct {
	geneList
	barcodes   []string
	transposed bool // the cells are the file's columns, as Cell Ranger writes them
}

func read10x(ctx context.Context, m *mtxFile, src *source, opts Options, emit emitFunc) (*Table, error) {
	if opts.Transpose {
		return nil, invalid.Errorf("%s is a 10x matrix, whose barcodes are always read as rows; leave out --transpose", m.name)
	}
	t := &Table{}
	lists, err := readLists(m, src, t)
	if err != nil {
		return nil, err
	}
	keep, err := lists.choose(src.features.name, opts, t)
	if err != nil {
		return nil, err
	}
	t.Rows, t.IDs, t.IDName = int64(len(lists.barcodes)), lists.barcodes, "barcode"
	return t, m.emitRows(ctx, lists.transposed, emit.selecting(keep, len(lists.names)))
}

// readLists holds the lists to the matrix's header.
func readLists(m *mtxFile, src *source, t *Table) (x tenX, err error) {
	longest := max(m.rows, m.columns)
	features, err := readList(src.features, "features", 3, longest, t)
	if err != nil {
		return x, err
	}
	barcodes, err := readList(src.barcodes, "barcodes", 1, longest, t)
	if err != nil {
		return x, err
	}
	x.names, x.barcodes = features[0], barcodes[0]
	for j, symbol := range features[1] {
		x.names[j] = tidyText(cmp.Or(symbol, x.names[j]))
	}
	// Cell Ranger ATAC lists peaks as BED, which has positions where the names and types would be.
	if len(x.names) > 0 && !slices.ContainsFunc(features[2], func(kind string) bool { return !isInteger(kind) }) {
		return x, invalid.Errorf("%s has numbers in its third column; give each feature's id, name and type", src.features.name)
	}
	if slices.ContainsFunc(features[2], func(kind string) bool { return kind != "" }) {
		for _, kind := range features[2] {
			x.types = append(x.types, cmp.Or(tidyText(kind), geneExpression))
		}
	}
	switch listed := (shape{m.name, int64(len(x.names)), int64(len(x.barcodes))}); m.shape {
	case listed:
		x.transposed = true
	case listed.transposed():
		t.notef("the matrix has a row for each barcode, and is read that way")
	default:
		return x, invalid.Errorf("%s is %d x %d, but %s lists %d features and %s lists %d barcodes; use three files of one run, with a line for each feature or barcode",
			m.name, m.rows, m.columns, src.features.name, listed.rows, src.barcodes.name, listed.columns)
	}
	return x, nil
}

// listHeadings start a header line, which pandas and R write unless they are told not to.
var listHeadings = setOf("x v1 id ids index barcode barcodes cell cells cell_id gene genes gene_id gene_ids gene_name gene_symbols symbol name feature features feature_id")

// readList returns the first columns of a list, with "" for a cell that is missing.
func readList(src *source, what string, width int, longest int64, t *Table) ([][]string, error) {
	in, err := src.stream()
	if err != nil {
		return nil, err
	}
	head, rest, err := readHead(src.name, decodeText(in))
	if err != nil {
		return nil, err
	}
	delimiter, _ := labelDelimiter(src.name, head)
	if delimiter == 0 || bytes.ContainsRune(head, '\t') {
		delimiter = '\t'
	}
	columns, first := make([][]string, width), true
	for records := newRecordReader(src.name, io.MultiReader(bytes.NewReader(head), rest), delimiter, 0); ; first = false {
		rec, err := records.next()
		switch {
		case errors.Is(err, io.EOF):
			return columns, nil
		case err != nil:
			return nil, err
		case first && listHeadings[strings.ToLower(rec.cell(0))]:
			t.notef("the header of the %s is skipped: %s", what, quoteList(rec.cells, 3))
			continue
		case int64(len(columns[0])) > 2*longest:
			return nil, invalid.Errorf("%s lists over %d %s, which is more than the matrix has; use three files of one run", src.name, 2*longest, what)
		}
		for j := range columns {
			columns[j] = append(columns[j], strings.Clone(rec.cell(j)))
		}
	}
}
