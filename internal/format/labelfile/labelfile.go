// Package labelfile reads the labels of a table's rows from a file of their own.
package labelfile

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/sneq/sneq/internal/format"
	"github.com/sneq/sneq/internal/format/dataset"
	"github.com/sneq/sneq/internal/format/delimited"
	"github.com/sneq/sneq/internal/format/internal/blob"
	"github.com/sneq/sneq/internal/format/internal/naming"
	"github.com/sneq/sneq/internal/format/internal/textscan"
	"github.com/sneq/sneq/internal/format/load"
	"github.com/sneq/sneq/internal/format/numpy"
	"github.com/sneq/sneq/internal/invalid"
)

// Contents is what a label file says of a table's rows.
type Contents struct {
	Labels []dataset.Label
	Chosen int      // the label to colour by
	Notes  []string // the automatic choices
}

func oneLabel(l dataset.Label, err error) (Contents, error) {
	return Contents{Labels: []dataset.Label{l}}, err
}

// Read reads labels for a table with these rows: one label a line, with or without a
// header line; a NumPy array of one column; or a CSV or TSV of ids and labels, which is matched by id
// when ids is not nil and taken in order otherwise. A label without a header is named after the file.
func Read(ctx context.Context, path string, rows int, ids []string) (Contents, error) {
	b, err := blob.Open(ctx, path, nil)
	if err != nil {
		return Contents{}, fmt.Errorf("the label file: %w", err)
	}
	defer b.Close()
	return readLabels(ctx, path, io.NewSectionReader(b.Reader(ctx), 0, b.Size()), rows, ids)
}

func readLabels(ctx context.Context, path string, r io.Reader, rows int, ids []string) (Contents, error) {
	in, err := format.OpenStream(ctx, path, r, 0)
	if err != nil {
		return Contents{}, err
	}
	kind, err := load.FormatOf(in)
	if err != nil {
		return Contents{}, err
	}
	if kind != delimited.Format && kind != numpy.NPY {
		return Contents{}, invalid.Errorf("%s is %s, which cannot be a label file; save the ids and labels as CSV", path, kind.What)
	}
	f := labelFile{path: path, rows: rows}
	if bytes.HasPrefix(in.Start, []byte(numpy.Magic)) {
		return oneLabel(f.fromArray(ctx, in))
	}
	head, rest, err := textscan.ReadHead(in)
	if err != nil {
		return Contents{}, err
	}
	if m := textscan.SepLine.Find(head); m != nil {
		head = head[len(m)-1:]
	}
	text := io.MultiReader(bytes.NewReader(head), rest)
	delimiter, width := textscan.LabelDelimiter(path, head)
	if width < 2 {
		return oneLabel(f.fromLines(text))
	}
	f.delimiter = delimiter
	var records []textscan.Record
	for reader := textscan.NewReader(path, text, delimiter, 0); ; {
		rec, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return f.fromTable(records, width, ids)
		} else if err != nil {
			return Contents{}, err
		}
		records = append(records, rec)
	}
}

// labelFile is a label file and the number of rows in the table.
type labelFile struct {
	path      string
	rows      int
	delimiter rune // of a table
}

func (f labelFile) defaultName() string {
	name, _, _ := strings.Cut(filepath.Base(f.path), ".")
	if name == "" {
		return "label"
	}
	return name
}

func (f labelFile) fromArray(ctx context.Context, in *format.Stream) (dataset.Label, error) {
	b := dataset.NewLabelBuilder(f.defaultName())
	_, err := numpy.ReadNPY(ctx, in, dataset.Options{}, func(row []float64) error {
		if len(row) != 1 {
			return invalid.Errorf("%s has %d columns; save one label a row", f.path, len(row))
		}
		b.Add(strconv.FormatFloat(row[0], 'f', -1, 64))
		return nil
	})
	if err == nil && len(b.Codes) != f.rows {
		err = f.wrongCount(len(b.Codes))
	}
	return b.Label, err
}

// fromLines takes each line whole, since a label may hold a comma or a quote.
func (f labelFile) fromLines(text io.Reader) (dataset.Label, error) {
	content, err := io.ReadAll(text)
	if err != nil {
		return dataset.Label{}, err
	}
	var values []string
	lastGap := 0 // the number of values above the last blank line
	blank := false
	for line := range strings.Lines(string(content)) {
		line = naming.Tidy(line)
		if strings.Trim(line, ",;") == "" || strings.HasPrefix(line, "```") || values == nil && strings.HasPrefix(line, "# ") {
			blank = true
			continue
		}
		if blank {
			lastGap, blank = len(values), false
		}
		values = append(values, line)
	}
	// A delimiter at the end of every line is no part of the labels.
	trailing := !slices.ContainsFunc(values, func(v string) bool { return v == strings.TrimRight(v, ",;") })
	for i, v := range values {
		if trailing {
			v = strings.TrimRight(v, ",;")
		}
		if len(v) > 1 && v[0] == '"' && v[len(v)-1] == '"' {
			v = strings.ReplaceAll(v[1:len(v)-1], `""`, `"`)
		}
		values[i] = naming.Tidy(v)
	}
	// A title ends with a blank line, which a spreadsheet writes as "" in a file of one column.
	header := len(values) - f.rows - 1
	if header > 0 && (header == lastGap || values[header-1] == "") && !slices.Contains(values[1:], values[0]) {
		return f.inOrder(values[header:])
	}
	if lastGap > 0 && len(values) == f.rows && !slices.Contains(values[1:], values[0]) {
		return dataset.Label{}, invalid.Errorf(`%s has blank lines, and %s could be a header or a label; `+
			`remove the blank lines, or write "" for a row without a label`, f.path, naming.Quote(values[0]))
	}
	return f.inOrder(values)
}

// inOrder takes one value a row, after a header if there is one value too many.
func (f labelFile) inOrder(values []string) (dataset.Label, error) {
	if len(values) == 0 {
		return dataset.Label{}, f.wrongCount(0)
	}
	first, repeats := values[0], slices.Contains(values[1:], values[0])
	switch {
	case len(values) == f.rows && naming.Labels[strings.ToLower(first)] && !repeats:
		return dataset.Label{}, f.wrongCount(f.rows - 1)
	case len(values) == f.rows:
		return dataset.NewLabel(f.defaultName(), values), nil
	case len(values) == f.rows+1 && (first == "0" || first == ""): // pandas' name for a nameless series
		return dataset.NewLabel(f.defaultName(), values[1:]), nil
	case len(values) == f.rows+1 && !repeats:
		return dataset.NewLabel(first, values[1:]), nil
	}
	return dataset.Label{}, f.wrongCount(len(values))
}

func (f labelFile) wrongCount(labels int) error {
	return invalid.Errorf("%s has %d labels, but the table has %d rows; give one label a row, with no other lines but a header",
		f.path, labels, f.rows)
}
