package mtx

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sneq/sneq/internal/format"
	"github.com/sneq/sneq/internal/format/feature"
	"github.com/sneq/sneq/internal/format/internal/naming"
	"github.com/sneq/sneq/internal/format/internal/rowwise"
	"github.com/sneq/sneq/internal/format/internal/textscan"
	"github.com/sneq/sneq/internal/invalid"
)

// A list is a text file with a line for each feature or each cell of a matrix, perhaps under a header.
type list struct {
	src       *format.Source
	delimiter rune
	sample    []textscan.Record // the first records
	records   int64
	digest    [sha256.Size]byte // of the cells, however they are written
}

// scanList counts a list's records, but only until they are too many for the matrix.
func scanList(src *format.Source, s rowwise.Shape) (*list, error) {
	l, hash := &list{src: src}, sha256.New()
	limit := 2*max(s.Rows, s.Columns) + 1
	err := l.each(func(rec textscan.Record) error {
		if l.records == limit {
			return invalid.Errorf("%s has over %d lines, which is more than the matrix has rows or columns; use three files of one run",
				src.Name, limit)
		}
		if len(rec.Cells) > maxListColumns {
			return invalid.Errorf("%s line %d has %d cells, and the limit for a list is %d; keep fewer columns",
				src.Name, rec.Line, len(rec.Cells), maxListColumns)
		}
		if l.records < textscan.SampleLines {
			l.sample = append(l.sample, rec)
		}
		l.records++
		_, err := io.WriteString(hash, strings.Join(rec.Cells, "\t")+"\n")
		return err
	})
	hash.Sum(l.digest[:0])
	return l, err
}

const maxListColumns = 4096

// listPreamble matches Excel's line that names the delimiter, and comments.
var listPreamble = regexp.MustCompile(`^("?(?i:sep)=.*\n|#( .*)?\n)*`)

func (l *list) each(visit func(textscan.Record) error) error {
	in, err := l.src.Stream()
	if err != nil {
		return err
	}
	head, rest, err := textscan.ReadHead(in)
	if err != nil {
		return err
	}
	preamble := listPreamble.Find(head)
	head = head[len(preamble):]
	if l.delimiter == 0 {
		l.delimiter = listDelimiter(in.Name, head)
	}
	records := textscan.NewReader(in.Name, io.MultiReader(bytes.NewReader(head), rest), l.delimiter, bytes.Count(preamble, []byte{'\n'}))
	for {
		rec, err := records.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if err := visit(rec); err != nil {
			return err
		}
	}
}

// listDelimiter splits at spaces only after R's row names, since a feature's name may hold one.
func listDelimiter(name string, head []byte) rune {
	delimiter, _ := textscan.LabelDelimiter(name, head)
	if tabs := bytes.Count(head, []byte{'\t'}); 2*tabs >= bytes.Count(head, []byte{'\n'}) || tabs > 0 && delimiter == 0 {
		return '\t'
	}
	if delimiter != 0 {
		return delimiter
	}
	if spaced := textscan.NewSample(name, head, ' '); spaced.Length > 1 && isRowNumbers(textscan.ColumnOf(spaced.Rows, 0)) {
		return ' '
	}
	return '\t'
}

// isRowNumbers recognises the index that pandas and R write before a list.
func isRowNumbers(cells []string) bool {
	for i, cell := range cells {
		if cell != strconv.Itoa(i) && cell != strconv.Itoa(i+1) {
			return false
		}
	}
	return len(cells) > 0
}

// fits reports whether the list has n entries. A heading could also be a name, so it is one only where the length needs it.
func (l *list) fits(n int64) bool {
	return l.records == n && !l.hasSureHeader() || l.records == n+1 && l.mayHaveHeader()
}

// listHeadings are what pandas, R and people write above a list.
var listHeadings = naming.SetOf("0 x v1 index barcode barcodes cell cells cell_id genes feature features")

func isHeading(cell string) bool {
	return cell == "" || listHeadings[strings.ToLower(cell)] || naming.GeneIDHeading.MatchString(cell) ||
		naming.SymbolHeading.MatchString(cell)
}

func hasDigit(text string) bool { return strings.ContainsAny(text, "0123456789") }

// mayHaveHeader reports whether the first line has a known heading, or is unlike all that follow.
func (l *list) mayHaveHeader() bool {
	if len(l.sample) < 2 {
		return len(l.sample) == 1 && isHeading(l.sample[0].Cell(0))
	}
	first, rest := l.sample[0], l.sample[1:]
	// R writes no heading over its row names.
	lacksRowName := !slices.ContainsFunc(rest, func(rec textscan.Record) bool { return len(rec.Cells) != len(first.Cells)+1 })
	if isHeading(first.Cell(0)) || lacksRowName {
		return true
	}
	for j := range first.Filled() {
		cell := first.Cell(j)
		isKnown := cell != "" && isHeading(cell) && !textscan.IsInteger(cell) || naming.IsID(cell, j == 0) ||
			naming.Labels[strings.ToLower(cell)]
		if isKnown || l.standsOut(j, hasDigit) || l.standsOut(j, barcode.MatchString) {
			return true
		}
	}
	return false
}

// hasSureHeader recognises a heading above barcodes or Ensembl ids, which taken for a name would shift all the others.
func (l *list) hasSureHeader() bool {
	return len(l.sample) > 1 && isHeading(l.sample[0].Cell(0)) &&
		(l.standsOut(0, barcode.MatchString) || l.standsOut(0, naming.EnsemblID.MatchString))
}

// standsOut reports whether, of a column's sampled cells, only the first does not match.
func (l *list) standsOut(j int, match func(string) bool) bool {
	return !match(l.sample[0].Cell(j)) && !slices.ContainsFunc(l.sample[1:], func(rec textscan.Record) bool { return !match(rec.Cell(j)) })
}

var (
	peakName = regexp.MustCompile(`^chr\w+[-:_]\d+[-_]\d+$`)
	barcode  = regexp.MustCompile(`[ACGT]{8}`)
)

// kindByContent recognises barcodes, genes and peaks.
func (l *list) kindByContent() listKind {
	for j := range 2 {
		switch cells := textscan.ColumnOf(l.sample, j); {
		case feature.AreGenes(cells), naming.Mostly(cells, peakName.MatchString):
			return ofFeatures
		case naming.Mostly(cells, barcode.MatchString):
			return ofCells
		}
	}
	return ofEither
}

// A listTable is a list whose length has told whether it has a header.
type listTable struct {
	*list
	headings []string          // nil without a header
	rows     []textscan.Record // the sample, less the header
	width    int
}

func (l *list) table(entries int64) listTable {
	t := listTable{list: l, rows: l.sample}
	if l.records > entries {
		t.rows = l.sample[1:]
	}
	for _, rec := range t.rows {
		t.width = max(t.width, rec.Filled())
	}
	if l.records > entries {
		header := l.sample[0]
		if len(t.rows) > 0 && len(header.Cells) == len(t.rows[0].Cells)-1 && len(header.Cells) < t.width {
			header.Cells = append([]string{""}, header.Cells...) // R leaves out the heading of its row names
		}
		t.width = max(t.width, header.Filled())
		for j := range max(t.width, 1) {
			t.headings = append(t.headings, naming.Tidy(header.Cell(j)))
		}
	}
	return t
}

// eachRow visits the records below the header.
func (t listTable) eachRow(visit func(textscan.Record)) error {
	skip := t.headings != nil
	return t.each(func(rec textscan.Record) error {
		if !skip {
			visit(rec)
		}
		skip = false
		return nil
	})
}

// numbersItsLines reports whether the first column is an index, and the second has the names.
func (t listTable) numbersItsLines() bool {
	return isRowNumbers(textscan.ColumnOf(t.rows, 0)) && !slices.Contains(textscan.ColumnOf(t.rows, 1), "")
}
