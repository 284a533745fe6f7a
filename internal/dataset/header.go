package dataset

import (
	"slices"
	"strings"

	"github.com/sneq/sneq/internal/invalid"
)

// top is how a file begins: lines to skip, perhaps a header, and then the rows.
type top struct {
	skipped []record
	header  *record
	body    []record // the rest of the sample
}

// findTop locates the header. Whatever follows a header is a row, so a bad first row is refused
// like any other and never skipped.
func findTop(name string, s *sample, opts Options) (top, error) {
	var numeric []int
	for j := range s.width {
		if p := profileOf(columnOf(s.rows, j)); p.count[number] > 0 && !p.isText() {
			numeric = append(numeric, j)
		}
	}
	firstRow := slices.IndexFunc(s.records, func(rec record) bool { return s.isRow(rec, numeric) })
	if firstRow < 0 {
		firstRow = len(s.records)
	}
	at, header := s.bestHeader(s.records[:firstRow], opts.Transpose)
	if header == nil {
		for _, rec := range s.records[:firstRow] {
			if err := s.broken[rec.line]; err != nil {
				return top{}, err
			}
		}
		if at = firstRow; at == len(s.records) {
			at = 0
		}
		isHeader, err := opts.Header == "yes", error(nil)
		if opts.Header == "" || opts.Header == "auto" {
			if isHeader, err = numbersAreNames(name, s, at, numeric); err != nil {
				return top{}, err
			}
		}
		if isHeader {
			header = &s.records[at]
		}
	}
	if header == nil || opts.Header == "no" && !isComment(s.records[at]) {
		return top{skipped: s.records[:at], body: s.records[at:]}, nil
	}
	if opts.Header == "no" {
		return top{skipped: s.records[:at+1], body: s.records[at+1:]}, nil
	}
	return top{skipped: s.records[:at], header: header, body: s.records[at+1:]}, nil
}

// isRow says whether a record has values where the table has numbers. A few cells with a number
// among them, such as "Samples,20", are still a title.
func (s *sample) isRow(rec record, numeric []int) bool {
	var values, words int
	for _, j := range numeric {
		switch kindOf(rec.cell(j)) {
		case number, missing:
			values++
		case word:
			words++
		case empty:
		}
	}
	if values == 0 || words > values || isComment(rec) {
		return false
	}
	if s.delimiter == ' ' && words > 0 && abs(rec.filled()-s.width) > 1 {
		return false // a sentence
	}
	cells := len(rec.nonEmpty())
	return 2*cells > s.width || 2*countNumbers(rec) > cells
}

// bestHeader returns the first of the records that come nearest to naming every column.
func (s *sample) bestHeader(above []record, transposed bool) (int, *record) {
	at, least := -1, 0
	for i, rec := range above {
		names := len(rec.nonEmpty())
		if names == 0 || isComment(rec) || 2*names <= s.width && names != s.width-1 {
			continue
		}
		if s.delimiter == ' ' && names > s.width {
			continue
		}
		misfit := abs(s.width - names)
		// The id column may lack a name, but in a narrow table a title is as short as that.
		if names == s.width-1 && (rec.cell(0) == "" || s.width > 3 || transposed) {
			misfit = 0
		}
		if at < 0 || misfit < least {
			at, least = i, misfit
		}
	}
	if at >= 0 {
		return at, &above[at]
	}
	// numpy.savetxt writes its header as a comment.
	if at = len(above) - 1; at >= 0 && isComment(above[at]) {
		rec := record{above[at].line, slices.Clone(above[at].cells)}
		if rec.cells[0] = strings.TrimLeft(rec.cell(0), "# "); s.delimiter == ' ' {
			rec.cells = rec.nonEmpty()
		}
		if rec.filled() == s.width {
			return at, &rec
		}
	}
	return -1, nil
}

// isComment wants a space after the #, which sets a comment apart from an id such as #12.
func isComment(rec record) bool {
	first := rec.cell(0)
	rest := strings.TrimLeft(first, "#")
	return rest != first && (rest == "" || rest[0] == ' ')
}

// numbersAreNames decides whether the record at index at, which has numbers, is the header.
func numbersAreNames(name string, s *sample, at int, numeric []int) (bool, error) {
	first, below := s.records[at], s.records[at+1:]
	if len(below) == 0 {
		return false, nil
	}
	ids := profileOf(columnOf(below, 0))
	hasIDs := ids.isText() || ids.integers == ids.cells && ids.levels() == ids.cells
	short := len(first.cells) == s.length-1 && ids.isText() && kindOf(first.cell(0)) == number
	if short || hasIDs && first.cell(0) == "" || isIDName(first.cell(0), true) {
		return true, nil
	}

	values, whole := numbersIn(first, numeric)
	if len(values) != len(numeric) || len(values) == 0 || !rises(values) {
		return false, nil
	}
	var othersWhole, othersRise bool
	for _, rec := range below {
		v, w := numbersIn(rec, numeric)
		othersWhole, othersRise = othersWhole || w, othersRise || rises(v)
	}
	// pandas names columns 0, 1, 2, ... A few small counts could be those by chance.
	counts := whole && values[0] == 0 && values[len(values)-1] == float64(len(values)-1)
	if counts && (!othersWhole || len(values) > 4) {
		return true, nil
	}
	// Years and wavelengths rise from column to column, as few real rows do.
	unlike := whole && !othersWhole && len(values) > 1 || !othersRise && len(values) > 7
	if counts && len(values) > 1 || unlike && len(below) > 2 {
		return false, invalid.Errorf("%s line %d (%s) could be column names or a row of numbers; pass --header yes or --header no", name, first.line, quoteList(first.cells, 4))
	}
	return false, nil
}

// numbersIn returns the numbers in the given columns, and whether all are written as integers.
func numbersIn(rec record, columns []int) (values []float64, whole bool) {
	whole = true
	for _, j := range columns {
		cell := rec.cell(j)
		if v, ok := (notation{comma: strings.Contains(cell, ",")}).parse(cell); ok {
			values = append(values, v)
		}
		whole = whole && isInteger(cell)
	}
	return values, whole
}

func rises(values []float64) bool {
	for i := 1; i < len(values); i++ {
		if values[i] <= values[i-1] {
			return false
		}
	}
	return true
}

func abs(n int) int { return max(n, -n) }
