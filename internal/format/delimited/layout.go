package delimited

import (
	"strings"

	"github.com/sneq/sneq/internal/format"
	"github.com/sneq/sneq/internal/format/dataset"
	"github.com/sneq/sneq/internal/format/internal/naming"
	"github.com/sneq/sneq/internal/format/internal/role"
	"github.com/sneq/sneq/internal/format/internal/textscan"
	"github.com/sneq/sneq/internal/invalid"
)

// layout is what the first lines of a text file settle, and every row is then held to.
type layout struct {
	role.Columns
	delimiter rune
	notation  textscan.Notation
	firstRow  int // its line, or 0 when there are no rows
	spacers   []int
}

// planLayout works out the layout of a sample that has records, and notes its choices in t.
func planLayout(file string, s *textscan.Sample, opts dataset.Options, t *dataset.Table) (*layout, error) {
	top, err := findTop(file, s, opts)
	if err != nil {
		return nil, err
	}
	l := &layout{Columns: role.Columns{File: file, HasHeader: top.header != nil}, delimiter: s.Delimiter}
	if len(top.body) > 0 {
		l.firstRow = top.body[0].Line
	}
	if err := l.nameColumns(s, top, opts); err != nil {
		return nil, err
	}
	l.noteTop(t, top, opts)
	if err := l.ApplyFlags(opts); err != nil {
		return nil, err
	}
	var rows []textscan.Record
	for _, rec := range top.body {
		if l.fits(rec) && !textscan.IsComment(rec) {
			rows = append(rows, rec)
		}
	}
	l.Decide(t, func(j int) textscan.Profile { return textscan.ProfileOf(textscan.ColumnOf(rows, j)) }, opts)
	l.Features, l.spacers = l.With(role.Feature), l.With(role.Spacer)
	if len(l.Features) == 0 && len(top.body) > 0 {
		return nil, invalid.Errorf("%s has no column of numbers to use among %s; "+
			"check --delimiter and the columns that flags set aside, or name the features with --keep", file, naming.QuoteList(l.Names, 10))
	}
	l.notation, err = chooseNotation(file, opts.Decimal, rows, l.Features)
	if err != nil {
		return nil, err
	}
	if l.notation.Comma && opts.Decimal == "" {
		t.Notef("numbers are read with decimal commas")
	}
	return l, nil
}

func (l *layout) nameColumns(s *textscan.Sample, top top, opts dataset.Options) error {
	header, width := textscan.Record{}, s.Width
	if top.header != nil {
		header = *top.header
		if header.Filled() == s.Width-1 && len(header.Cells) < s.Length {
			if s.Width == 2 && s.Delimiter == ',' && opts.Header != "yes" && len(top.body) > 0 && textscan.IsInteger(top.body[0].Cell(0)) {
				return invalid.Errorf(`%s line %d names one column, but the rows have a comma; `+
					`pass --delimiter ";" if it is a decimal mark, or --header yes if ids come before it`, l.File, header.Line)
			}
			header.Cells = append([]string{""}, header.Cells...) // R writes no name over its row names
		} else if header.Filled() < s.Width && len(header.Cells) < s.Width {
			return invalid.Errorf("%s line %d names %d columns, but the rows have %d; name every column, or check --delimiter",
				l.File, header.Line, header.Filled(), s.Width)
		}
		width = max(width, header.Filled())
	}
	if !opts.Transpose {
		if err := format.CheckShape(l.File, 0, width); err != nil {
			return err
		}
	}
	l.SetNames(width, header.Cell)
	return nil
}

var delimiterWords = map[rune]string{';': "semicolons", '\t': "tabs", '|': "vertical bars", ' ': "spaces"}

func (l *layout) noteTop(t *dataset.Table, top top, opts dataset.Options) {
	ext, _ := format.Extension(l.File)
	expected := l.delimiter == ',' || l.delimiter == '\t' && ext == ".tsv"
	if !expected && opts.Delimiter == "" && len(l.Names) > 1 {
		t.Notef("cells are separated by %s", delimiterWords[l.delimiter])
	}
	if n := len(top.skipped); n > 0 {
		title := naming.Quote(strings.Join(top.skipped[0].NonEmpty(), " "))
		t.Notef("the title above the table is skipped, up to line %d: %s", top.skipped[n-1].Line, title)
	}
	switch {
	case opts.Header == "yes" || opts.Header == "no":
	case top.header == nil:
		t.Notef("there is no header, so line %d is the first row; --header yes changes that", l.firstRow)
	case 2*textscan.CountNumbers(*top.header) >= len(l.Names):
		t.Notef("line %d is read as column names; --header no changes that", top.header.Line)
	}
}

// fits says whether a record has a cell for each column, and only empty ones beyond.
func (l *layout) fits(rec textscan.Record) bool {
	return len(rec.Cells) >= len(l.Names) && rec.Filled() <= len(l.Names)
}

// chooseNotation takes the decimal mark from the option, or else from the sampled feature cells.
func chooseNotation(name, decimal string, rows []textscan.Record, features []int) (textscan.Notation, error) {
	if decimal != "" {
		return textscan.Notation{Comma: decimal == ",", Grouped: true}, nil
	}
	var commas, points int
	var doubt error
	for _, rec := range rows {
		for _, j := range features {
			cell := rec.Cell(j)
			mark := strings.LastIndexAny(cell, ".,")
			switch {
			case mark < 0 || textscan.KindOf(cell) != textscan.Number:
			case textscan.EitherWay.MatchString(cell):
				if cell[mark] == ',' && doubt == nil {
					doubt = invalid.Errorf(`%s line %d: the comma in %q could be a decimal mark or could group thousands; `+
						`pass --decimal "," for the first or --decimal "." for the second`, name, rec.Line, cell)
				}
			case cell[mark] == ',':
				commas++
			default:
				points++
			}
		}
	}
	if commas+points == 0 {
		return textscan.Notation{}, doubt
	}
	return textscan.Notation{Comma: commas > points}, nil
}
