package delimited

import (
	"fmt"
	"slices"

	"github.com/sneq/sneq/internal/format/internal/naming"
	"github.com/sneq/sneq/internal/format/internal/textscan"
	"github.com/sneq/sneq/internal/invalid"
)

// checkCells refuses a record whose cells do not line up with the columns.
func (l *layout) checkCells(rec textscan.Record) error {
	if !l.fits(rec) {
		return invalid.Errorf("%s line %d (%s) ends at column %d, but the table at column %d; "+
			"complete or remove the line, and quote any cell that holds the delimiter",
			l.File, rec.Line, naming.QuoteList(rec.Cells, 3), len(rec.Cells), len(l.Names))
	}
	for _, j := range l.spacers {
		if cell := rec.Cell(j); cell != "" {
			return invalid.Errorf("%s line %d: %s is in column %d, which is empty above; "+
				"leave the column out with --drop %s, or keep it with --labels %[5]s",
				l.File, rec.Line, naming.Quote(cell), j+1, naming.FlagValue(l.Names[j]))
		}
	}
	return nil
}

// parseRow fills dst with the record's features.
func (l *layout) parseRow(dst []float64, rec textscan.Record) error {
	if err := l.checkCells(rec); err != nil {
		return err
	}
	for i, j := range l.Features {
		var ok bool
		dst[i], ok = l.notation.Parse(rec.Cells[j])
		if !ok {
			return l.badCell(rec, j)
		}
	}
	return nil
}

func (l *layout) badCell(rec textscan.Record, j int) error {
	cell, name := rec.Cell(j), naming.FlagValue(l.Names[j])
	problem, advice := naming.Quote(cell)+" is not a number", "fix it, or leave the column out with --drop "+name
	switch textscan.KindOf(cell) {
	case textscan.Empty:
		problem, advice = "the cell is empty", "fill it in, or leave the column out with --drop "+name
	case textscan.Missing:
	case textscan.Number:
		advice = "write it as a plain number, or leave the column out with --drop " + name
		for _, mark := range []string{".", ","} {
			if _, ok := (textscan.Notation{Comma: mark == ",", Grouped: true}).Parse(cell); ok {
				advice = fmt.Sprintf("fix it, or pass --decimal %q if that is the file's decimal mark", mark)
			}
		}
	case textscan.Word:
		advice += ", or keep it as a label with --labels " + name
	}
	hasNumber := slices.ContainsFunc(l.Features, func(j int) bool { return textscan.KindOf(rec.Cell(j)) == textscan.Number })
	if !hasNumber && len(l.Features) > 1 {
		advice = "the line has no numbers, so remove it if it is units, a second header or a remark"
	} else if !l.HasHeader && rec.Line == l.firstRow {
		advice += "; if the line is a header, pass --header yes"
	}
	return invalid.Errorf("%s line %d, column %s: %s; %s", l.File, rec.Line, naming.Quote(l.Names[j]), problem, advice)
}
