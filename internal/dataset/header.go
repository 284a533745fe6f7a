package dataset

import (
	"slices"
	"strings"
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
	firstRow := slices.IndexFunc(s.records, func(rec record) bool { return isRow(s, rec, numeric) })
	if firstRow < 0 {
		firstRow = len(s.records)
	}
	at, header := bestHeader(s, s.records[:firstRow], opts.Transpose)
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
func isRow(s *sample, rec record, numeric []int) bool {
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
func bestHeader(s *sample, above []record, transposed bool) (int, *record) {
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
		if rec.filled() == s.width && !isComment(rec) {
			return at, &rec
		}
	}
	return -1, nil
}

// isComment wants a space after the #, which sets a comment apart from an id such as #12. The
// fence around a table that was pasted from Markdown counts too.
func isComment(rec record) bool {
	first := rec.cell(0)
	rest := strings.TrimLeft(first, "#")
	return rest != first && (rest == "" || rest[0] == ' ') || strings.HasPrefix(first, "```")
}

func abs(n int) int { return max(n, -n) }
