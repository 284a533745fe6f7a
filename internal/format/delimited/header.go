package delimited

import (
	"slices"
	"strings"

	"github.com/sneq/sneq/internal/format/dataset"
	"github.com/sneq/sneq/internal/format/internal/textscan"
)

// top is how a file begins: lines to skip, perhaps a header, and then the rows.
type top struct {
	skipped []textscan.Record
	header  *textscan.Record
	body    []textscan.Record // the rest of the sample
}

// findTop locates the header. Whatever follows a header is a row, so a bad first row is refused
// like any other and never skipped.
func findTop(name string, s *textscan.Sample, opts dataset.Options) (top, error) {
	var numeric []int
	for j := range s.Width {
		if p := textscan.ProfileOf(textscan.ColumnOf(s.Rows, j)); p.Count[textscan.Number] > 0 && !p.IsText() {
			numeric = append(numeric, j)
		}
	}
	firstRow := slices.IndexFunc(s.Records, func(rec textscan.Record) bool { return isRow(s, rec, numeric) })
	if firstRow < 0 {
		firstRow = len(s.Records)
	}
	at, header := bestHeader(s, s.Records[:firstRow], opts.Transpose)
	if header == nil {
		for _, rec := range s.Records[:firstRow] {
			if err := s.Broken[rec.Line]; err != nil {
				return top{}, err
			}
		}
		at = firstRow
		if at == len(s.Records) {
			at = 0
		}
		isHeader, err := opts.Header == "yes", error(nil)
		if opts.Header == "" || opts.Header == "auto" {
			isHeader, err = numbersAreNames(name, s, at, numeric)
			if err != nil {
				return top{}, err
			}
		}
		if isHeader {
			header = &s.Records[at]
		}
	}
	if header == nil || opts.Header == "no" && !textscan.IsComment(s.Records[at]) {
		return top{skipped: s.Records[:at], body: s.Records[at:]}, nil
	}
	if opts.Header == "no" {
		return top{skipped: s.Records[:at+1], body: s.Records[at+1:]}, nil
	}
	return top{skipped: s.Records[:at], header: header, body: s.Records[at+1:]}, nil
}

// isRow says whether a record has values where the table has numbers. A few cells with a number
// among them, such as "Samples,20", are still a title.
func isRow(s *textscan.Sample, rec textscan.Record, numeric []int) bool {
	var values, words int
	for _, j := range numeric {
		switch textscan.KindOf(rec.Cell(j)) {
		case textscan.Number, textscan.Missing:
			values++
		case textscan.Word:
			words++
		case textscan.Empty:
		}
	}
	if values == 0 || words > values || textscan.IsComment(rec) {
		return false
	}
	if s.Delimiter == ' ' && words > 0 && abs(rec.Filled()-s.Width) > 1 {
		return false // a sentence
	}
	cells := len(rec.NonEmpty())
	return 2*cells > s.Width || 2*textscan.CountNumbers(rec) > cells
}

// bestHeader returns the first of the records that come nearest to naming every column.
func bestHeader(s *textscan.Sample, above []textscan.Record, transposed bool) (int, *textscan.Record) {
	at, least := -1, 0
	for i, rec := range above {
		names := len(rec.NonEmpty())
		if names == 0 || textscan.IsComment(rec) || 2*names <= s.Width && names != s.Width-1 {
			continue
		}
		if s.Delimiter == ' ' && names > s.Width {
			continue
		}
		misfit := abs(s.Width - names)
		// The id column may lack a name, but in a narrow table a title is as short as that.
		if names == s.Width-1 && (rec.Cell(0) == "" || s.Width > 3 || transposed) {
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
	at = len(above) - 1
	if at >= 0 && textscan.IsComment(above[at]) {
		rec := textscan.Record{Line: above[at].Line, Cells: slices.Clone(above[at].Cells)}
		rec.Cells[0] = strings.TrimLeft(rec.Cell(0), "# ")
		if s.Delimiter == ' ' {
			rec.Cells = rec.NonEmpty()
		}
		if rec.Filled() == s.Width && !textscan.IsComment(rec) {
			return at, &rec
		}
	}
	return -1, nil
}

func abs(n int) int { return max(n, -n) }
