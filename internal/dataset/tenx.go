package dataset

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"slices"
	"strconv"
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
	features, err := readList(src.features, "features", 3, m.shape, t)
	if err != nil {
		return x, err
	}
	barcodes, err := readList(src.barcodes, "barcodes", 2, m.shape, t)
	if err != nil {
		return x, err
	}
	x.names, x.barcodes = features[0], barcodes[0]
	for j, symbol := range features[1] {
		x.names[j] = tidyText(cmp.Or(symbol, x.names[j]))
	}
	if isRowNumbers(barcodes[0]) && !slices.Contains(barcodes[1], "") {
		x.barcodes = barcodes[1]
		t.notef("the barcodes are taken from their second column, as the first numbers the lines")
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
var listHeadings = setOf("0 x v1 id ids index barcode barcodes cell cells cell_id gene genes gene_id gene_ids gene_name gene_symbols symbol name feature features feature_id")

// readList returns the first columns of a list, with "" for a cell that is missing.
func readList(src *source, what string, width int, s shape, t *Table) ([][]string, error) {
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
	columns, limit := make([][]string, width), 2*max(s.rows, s.columns)+1
	for records := newRecordReader(src.name, io.MultiReader(bytes.NewReader(head), rest), delimiter, 0); ; {
		rec, err := records.next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		if int64(len(columns[0])) == limit {
			return nil, invalid.Errorf("%s lists over %d %s, which is more than the matrix has; use three files of one run", src.name, limit, what)
		}
		for j := range columns {
			columns[j] = append(columns[j], strings.Clone(rec.cell(j)))
		}
	}
	// A heading could also be a name, so it is skipped only if the list does not fit with it.
	fits := map[string]int64{"features": s.rows, "barcodes": s.columns}[what]
	if n := int64(len(columns[0])); n > 0 && n != fits && (n-1 == s.rows || n-1 == s.columns) && isHeading(columns[0][0]) {
		t.notef("the first line of the %s is skipped as a header", what)
		for j := range columns {
			columns[j] = columns[j][1:]
		}
	}
	return columns, nil
}

func isHeading(cell string) bool { return cell == "" || listHeadings[strings.ToLower(cell)] }

// isRowNumbers recognises the index that pandas and R write before a list.
func isRowNumbers(cells []string) bool {
	for i, cell := range cells {
		if cell != strconv.Itoa(i) && cell != strconv.Itoa(i+1) {
			return false
		}
	}
	return len(cells) > 0
}
