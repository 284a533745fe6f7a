package dataset

import (
	"strings"

	"github.com/sneq/sneq/internal/invalid"
)

// layout is what the first lines of a text file settle, and every row is then held to.
type layout struct {
	columnRoles
	delimiter rune
	notation  notation
	firstRow  int // its line, or 0 when there are no rows
	spacers   []int
}

// planLayout works out the layout of a sample that has records, and notes its choices in t.
func planLayout(file string, s *sample, opts Options, t *Table) (*layout, error) {
	top, err := findTop(file, s, opts)
	if err != nil {
		return nil, err
	}
	l := &layout{columnRoles: columnRoles{file: file, hasHeader: top.header != nil}, delimiter: s.delimiter}
	if len(top.body) > 0 {
		l.firstRow = top.body[0].line
	}
	if err := l.nameColumns(s, top, opts); err != nil {
		return nil, err
	}
	l.noteTop(t, top, opts)
	if err := l.applyFlags(opts); err != nil {
		return nil, err
	}
	var rows []record
	for _, rec := range top.body {
		if l.fits(rec) && !isComment(rec) {
			rows = append(rows, rec)
		}
	}
	l.decideRoles(t, func(j int) profile { return profileOf(columnOf(rows, j)) }, opts)
	l.features, l.spacers = l.columnsWith(asFeature), l.columnsWith(spacer)
	if len(l.features) == 0 && len(top.body) > 0 {
		return nil, invalid.Errorf("%s has no column of numbers to use among %s; check --delimiter and the columns that flags set aside, or name the features with --keep", file, quoteList(l.names, 10))
	}
	if l.notation, err = chooseNotation(file, opts.Decimal, rows, l.features); err != nil {
		return nil, err
	}
	if l.notation.comma && opts.Decimal == "" {
		t.notef("numbers are read with decimal commas")
	}
	return l, nil
}

func (l *layout) nameColumns(s *sample, top top, opts Options) error {
	header, width := record{}, s.width
	if top.header != nil {
		header = *top.header
		if header.filled() == s.width-1 && len(header.cells) < s.length {
			if s.width == 2 && s.delimiter == ',' && opts.Header != "yes" && len(top.body) > 0 && isInteger(top.body[0].cell(0)) {
				return invalid.Errorf(`%s line %d names one column, but the rows have a comma; pass --delimiter ";" if it is a decimal mark, or --header yes if ids come before it`, l.file, header.line)
			}
			header.cells = append([]string{""}, header.cells...) // R writes no name over its row names
		} else if header.filled() < s.width && len(header.cells) < s.width {
			return invalid.Errorf("%s line %d names %d columns, but the rows have %d; name every column, or check --delimiter", l.file, header.line, header.filled(), s.width)
		}
		width = max(width, header.filled())
	}
	if !opts.Transpose {
		if err := checkShape(l.file, 0, width); err != nil {
			return err
		}
	}
	l.setNames(width, header.cell)
	return nil
}

var delimiterWords = map[rune]string{';': "semicolons", '\t': "tabs", '|': "vertical bars", ' ': "spaces"}

func (l *layout) noteTop(t *Table, top top, opts Options) {
	ext, _ := extension(l.file)
	expected := l.delimiter == ',' || l.delimiter == '\t' && ext == ".tsv"
	if !expected && opts.Delimiter == "" && len(l.names) > 1 {
		t.notef("cells are separated by %s", delimiterWords[l.delimiter])
	}
	if n := len(top.skipped); n > 0 {
		title := quote(strings.Join(top.skipped[0].nonEmpty(), " "))
		t.notef("the title above the table is skipped, up to line %d: %s", top.skipped[n-1].line, title)
	}
	switch {
	case opts.Header == "yes" || opts.Header == "no":
	case top.header == nil:
		t.notef("there is no header, so line %d is the first row; --header yes changes that", l.firstRow)
	case 2*countNumbers(*top.header) >= len(l.names):
		t.notef("line %d is read as column names; --header no changes that", top.header.line)
	}
}

// fits says whether a record has a cell for each column, and only empty ones beyond.
func (l *layout) fits(rec record) bool {
	return len(rec.cells) >= len(l.names) && rec.filled() <= len(l.names)
}
