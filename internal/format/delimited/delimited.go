// Package delimited reads CSV, TSV and other delimited text.
//
// The first lines settle the delimiter, the header (header.go), each column's role and the decimal mark (layout.go).
// Every line is then held to those choices.
package delimited

import (
	"bytes"
	"context"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/width"

	"github.com/sneq/sneq/internal/format"
	"github.com/sneq/sneq/internal/format/dataset"
	"github.com/sneq/sneq/internal/format/feature"
	"github.com/sneq/sneq/internal/format/internal/naming"
	"github.com/sneq/sneq/internal/format/internal/role"
	"github.com/sneq/sneq/internal/format/internal/textscan"
	"github.com/sneq/sneq/internal/invalid"
)

// Format is CSV, TSV and their kin.
var Format = &format.Format{
	What: "delimited text", Columnar: true,
	Read: format.Streamed(readText), Flags: []string{"--transpose", "--id-column", "--drop", "--labels"},
}

func readText(ctx context.Context, in *format.Stream, opts dataset.Options, emit func([]float64) error) (*dataset.Table, error) {
	head, rest, err := textscan.ReadHead(in)
	if err != nil {
		return nil, err
	}
	t := &dataset.Table{}
	s := textscan.SplitHead(in.Name, head, opts.DelimiterRune())
	if len(s.Records) == 0 {
		return t, nil
	}
	if !opts.Transpose && !opts.Untransposed && hasCellsAsColumns(in.Name, s, opts) {
		opts.Transpose = true
		t.Notef("the header holds cells' barcodes, so each column is read as a row; --transpose=false changes that")
	}
	l, err := planLayout(in.Name, s, opts, t)
	if err != nil {
		return nil, err
	}
	if l.firstRow == 0 {
		return &dataset.Table{}, nil
	}
	for range l.firstRow - 1 {
		_, head, _ = bytes.Cut(head, []byte{'\n'})
	}
	body := io.MultiReader(bytes.NewReader(head), rest)
	rows := &rowReader{layout: l, records: textscan.NewReader(in.Name, body, l.delimiter, l.firstRow-1)}
	rows.records.CSV.ReuseRecord = true
	if opts.Transpose {
		err = readTransposed(ctx, rows, opts, t, emit)
	} else {
		err = readRows(ctx, rows, t, emit)
	}
	if err != nil {
		return nil, err
	}
	if rows.comments > 0 {
		t.Notef("comment lines among the rows are skipped: %d", rows.comments)
	}
	if rows.records.Blanks > 0 {
		t.Notef("lines with only empty cells are skipped: %d", rows.records.Blanks)
	}
	for _, label := range t.Labels {
		if a, b, ok := lookAlikes(label.Levels); ok {
			t.Notef("label %s has both %s and %s, which are kept apart", naming.Quote(label.Name), naming.Quote(a), naming.Quote(b))
		}
	}
	return t, nil
}

// hasCellsAsColumns reports whether the header is of barcodes, and the first column is not.
func hasCellsAsColumns(file string, s *textscan.Sample, opts dataset.Options) bool {
	top, err := findTop(file, s, opts)
	return err == nil && top.header != nil && feature.AreBarcodes(top.header.Cells) && !feature.AreBarcodes(textscan.ColumnOf(top.body, 0))
}

// lookAlikes finds two levels that may be one category typed in two ways.
func lookAlikes(levels []string) (a, b string, ok bool) {
	seen := map[string]string{}
	for _, level := range levels[:min(len(levels), textscan.SampleLines)] {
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
	records  *textscan.Reader
	comments int
}

// next returns a record whose cells are valid until the next call, or io.EOF.
func (r *rowReader) next() (textscan.Record, error) {
	for {
		rec, err := r.records.Next()
		if err != nil || !textscan.IsComment(rec) || r.fits(rec) && textscan.CountNumbers(rec) > 0 {
			return rec, err
		}
		r.comments++
	}
}

func readRows(ctx context.Context, r *rowReader, t *dataset.Table, emit func([]float64) error) error {
	idColumn := r.Describe(t)
	labelColumns := r.LabelColumns()
	labels := make([]*dataset.LabelBuilder, len(labelColumns))
	for i, j := range labelColumns {
		labels[i] = dataset.NewLabelBuilder(r.Names[j])
		labels[i].Numeric = r.Roles[j] == role.Measure
	}

	var last textscan.Record
	err := parseRows(ctx, r, func(rec textscan.Record, row []float64) error {
		t.Rows++
		if err := format.CheckShape(r.File, t.Rows, t.Columns); err != nil {
			return err
		}
		if idColumn >= 0 {
			t.IDs = append(t.IDs, strings.Clone(rec.Cell(idColumn))) // a cell would keep its whole line alive
		}
		for i, j := range labelColumns {
			labels[i].Add(naming.Tidy(rec.Cells[j]))
		}
		last = textscan.Record{Line: rec.Line, Cells: append(last.Cells[:0], rec.Cells[0])}
		return emit(row)
	})
	if err != nil {
		return err
	}
	for i, j := range labelColumns {
		// A column can be words throughout the sample and numbers further down.
		if p := textscan.ProfileOf(labels[i].Levels); r.Roles[j] == role.Text && p.Count[textscan.Number] > p.Count[textscan.Word] {
			name := naming.FlagValue(r.Names[j])
			return invalid.Errorf("%s line %d, column %s: %s is not a number, though most values further down are; "+
				"fix it, or pass --drop %s or --labels %[5]s", r.File, r.firstRow, naming.Quote(r.Names[j]),
				naming.Quote(labels[i].Levels[0]), name)
		}
		t.Labels = append(t.Labels, labels[i].Label)
	}
	return r.checkNotTotals(last, t)
}

var totalNames = []string{"total", "totals", "grand total", "sum"}

// checkNotTotals refuses a spreadsheet's closing row of sums, which would be a far outlier.
func (r *rowReader) checkNotTotals(last textscan.Record, t *dataset.Table) error {
	name := last.Cell(0)
	if !slices.Contains(totalNames, strings.ToLower(strings.TrimSuffix(name, ":"))) || r.Roles[0] == role.Dropped {
		return nil
	}
	if r.Roles[0] != role.ID && len(t.Labels) > 0 {
		if codes := t.Labels[0].Codes; slices.Index(codes, codes[len(codes)-1]) < len(codes)-1 {
			return nil // a category of that name
		}
	}
	return invalid.Errorf("%s line %d: the last row is named %s, like a row of totals; remove it, or rename it if it is data",
		r.File, last.Line, naming.Quote(name))
}
