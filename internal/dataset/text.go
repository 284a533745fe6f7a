package dataset

import (
	"bytes"
	"context"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/width"

	"github.com/sneq/sneq/internal/feature"
	"github.com/sneq/sneq/internal/invalid"
)

// textFormat is CSV, TSV and their kin.
var textFormat = &format{
	what: "delimited text", columnar: true,
	read: streamed(readText), flags: []string{"--transpose", "--id-column", "--drop", "--labels"},
}

func readText(ctx context.Context, in *input, opts Options, emit func([]float64) error) (*Table, error) {
	head, rest, err := readHead(in.name, decodeText(in))
	if err != nil {
		return nil, err
	}
	t := &Table{}
	s := splitHead(in.name, head, opts.DelimiterRune())
	if len(s.records) == 0 {
		return t, nil
	}
	if !opts.Transpose && !opts.Untransposed && hasCellsAsColumns(in.name, s, opts) {
		opts.Transpose = true
		t.notef("the header holds cells' barcodes, so each column is read as a row; --transpose=false changes that")
	}
	l, err := planLayout(in.name, s, opts, t)
	if err != nil {
		return nil, err
	}
	if l.firstRow == 0 {
		return &Table{}, nil
	}
	for range l.firstRow - 1 {
		_, head, _ = bytes.Cut(head, []byte{'\n'})
	}
	rows := &rowReader{layout: l, records: newRecordReader(in.name, io.MultiReader(bytes.NewReader(head), rest), l.delimiter, l.firstRow-1)}
	rows.records.csv.ReuseRecord = true
	if opts.Transpose {
		err = readTransposed(ctx, rows, opts, t, emit)
	} else {
		err = readRows(ctx, rows, t, emit)
	}
	if err != nil {
		return nil, err
	}
	if rows.comments > 0 {
		t.notef("comment lines among the rows are skipped: %d", rows.comments)
	}
	if rows.records.blanks > 0 {
		t.notef("lines with only empty cells are skipped: %d", rows.records.blanks)
	}
	for _, label := range t.Labels {
		if a, b, ok := lookAlikes(label.Levels); ok {
			t.notef("label %s has both %s and %s, which are kept apart", quote(label.Name), quote(a), quote(b))
		}
	}
	return t, nil
}

// hasCellsAsColumns reports whether the header is of barcodes, and the first column is not.
func hasCellsAsColumns(file string, s *sample, opts Options) bool {
	top, err := findTop(file, s, opts)
	return err == nil && top.header != nil && feature.AreBarcodes(top.header.cells) && !feature.AreBarcodes(columnOf(top.body, 0))
}

// lookAlikes finds two levels that may be one category typed in two ways.
func lookAlikes(levels []string) (a, b string, ok bool) {
	seen := map[string]string{}
	for _, level := range levels[:min(len(levels), sampleLines)] {
		key := strings.ToLower(strings.TrimSuffix(width.Fold.String(level), "."))
		if earlier, ok := seen[key]; ok {
			return earlier, level, true
		}
		seen[key] = level
	}
	return "", "", false
}

// rowReader reads the records below the header.
type rowReader struct {
	*layout
	records  *recordReader
	comments int
}

// next returns a record whose cells are valid until the next call, or io.EOF.
func (r *rowReader) next() (record, error) {
	for {
		rec, err := r.records.next()
		if err != nil || !isComment(rec) || r.fits(rec) && countNumbers(rec) > 0 {
			return rec, err
		}
		r.comments++
	}
}

func readRows(ctx context.Context, r *rowReader, t *Table, emit func([]float64) error) error {
	idColumn := r.describe(t)
	labelColumns := r.labelColumns()
	labels := make([]*labelBuilder, len(labelColumns))
	for i, j := range labelColumns {
		labels[i] = newLabelBuilder(r.names[j])
		labels[i].Numeric = r.roles[j] == asMeasure
	}

	var last record
	err := parseRows(ctx, r, func(rec record, row []float64) error {
		t.Rows++
		if err := checkShape(r.file, t.Rows, t.Columns); err != nil {
			return err
		}
		if idColumn >= 0 {
			t.IDs = append(t.IDs, strings.Clone(rec.cell(idColumn))) // a cell would keep its whole line alive
		}
		for i, j := range labelColumns {
			labels[i].add(tidyText(rec.cells[j]))
		}
		last = record{rec.line, append(last.cells[:0], rec.cells[0])}
		return emit(row)
	})
	if err != nil {
		return err
	}
	for i, j := range labelColumns {
		// A column can be words throughout the sample and numbers further down.
		if p := profileOf(labels[i].Levels); r.roles[j] == asText && p.count[number] > p.count[word] {
			name := flagValue(r.names[j])
			return invalid.Errorf("%s line %d, column %s: %s is not a number, though most values further down are; fix it, or pass --drop %s or --labels %[5]s", r.file, r.firstRow, quote(r.names[j]), quote(labels[i].Levels[0]), name)
		}
		t.Labels = append(t.Labels, labels[i].Label)
	}
	return r.checkNotTotals(last, t)
}

var totalNames = []string{"total", "totals", "grand total", "sum"}

// checkNotTotals refuses a spreadsheet's closing row of sums, which would be a far outlier.
func (r *rowReader) checkNotTotals(last record, t *Table) error {
	name := last.cell(0)
	if !slices.Contains(totalNames, strings.ToLower(strings.TrimSuffix(name, ":"))) || r.roles[0] == dropped {
		return nil
	}
	if r.roles[0] != asID && len(t.Labels) > 0 {
		if codes := t.Labels[0].Codes; slices.Index(codes, codes[len(codes)-1]) < len(codes)-1 {
			return nil // a category of that name
		}
	}
	return invalid.Errorf("%s line %d: the last row is named %s, like a row of totals; remove it, or rename it if it is data", r.file, last.line, quote(name))
}
