package dataset

import (
	"fmt"
	"slices"

	"github.com/sneq/sneq/internal/invalid"
)

// checkCells refuses a record whose cells do not line up with the columns.
func (l *layout) checkCells(rec record) error {
	if !l.fits(rec) {
		return invalid.Errorf("%s line %d (%s) ends at column %d, but the table at column %d; complete or remove the line, and quote any cell that holds the delimiter",
			l.file, rec.line, quoteList(rec.cells, 3), len(rec.cells), len(l.names))
	}
	for _, j := range l.spacers {
		if cell := rec.cell(j); cell != "" {
			return invalid.Errorf("%s line %d: %s is in column %d, which is empty above; leave the column out with --drop %s, or keep it with --labels %[5]s",
				l.file, rec.line, quote(cell), j+1, flagValue(l.names[j]))
		}
	}
	return nil
}

// parseRow fills dst with the record's features.
func (l *layout) parseRow(dst []float64, rec record) error {
	if err := l.checkCells(rec); err != nil {
		return err
	}
	for i, j := range l.features {
		var ok bool
		if dst[i], ok = l.notation.parse(rec.cells[j]); !ok {
			return l.badCell(rec, j)
		}
	}
	return nil
}

func (l *layout) badCell(rec record, j int) error {
	cell, name := rec.cell(j), flagValue(l.names[j])
	problem, cure := quote(cell)+" is not a number", "fix it, or leave the column out with --drop "+name
	switch kindOf(cell) {
	case empty:
		problem, cure = "the cell is empty", "fill it in, or leave the column out with --drop "+name
	case missing:
	case number:
		cure = "write it as a plain number, or leave the column out with --drop " + name
		for _, mark := range []string{".", ","} {
			if _, ok := (notation{comma: mark == ",", grouped: true}).parse(cell); ok {
				cure = fmt.Sprintf("fix it, or pass --decimal %q if that is the file's decimal mark", mark)
			}
		}
	case word:
		cure += ", or keep it as a label with --labels " + name
	}
	hasNumber := slices.ContainsFunc(l.features, func(j int) bool { return kindOf(rec.cell(j)) == number })
	if !hasNumber && len(l.features) > 1 {
		cure = "the line has no numbers, so remove it if it is units, a second header or a remark"
	} else if !l.hasHeader && rec.line == l.firstRow {
		cure += "; if the line is a header, pass --header yes"
	}
	return invalid.Errorf("%s line %d, column %s: %s; %s", l.file, rec.line, quote(l.names[j]), problem, cure)
}
