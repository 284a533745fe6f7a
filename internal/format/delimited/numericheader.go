package delimited

import (
	"strings"

	"github.com/sneq/sneq/internal/format/internal/naming"
	"github.com/sneq/sneq/internal/format/internal/textscan"
	"github.com/sneq/sneq/internal/invalid"
)

// numbersAreNames decides whether the record at index at, which has numbers, is the header.
func numbersAreNames(name string, s *textscan.Sample, at int, numeric []int) (bool, error) {
	first, below := s.Records[at], s.Records[at+1:]
	if len(below) == 0 {
		return false, nil
	}
	ids := textscan.ProfileOf(textscan.ColumnOf(below, 0))
	fromPandas := below[0].Cell(0) == "0" || first.Cell(1) == "0" && first.Cell(2) == "1"
	hasIDs := ids.IsText() || fromPandas && ids.Integers == ids.Cells && ids.Levels() == ids.Cells
	short := len(first.Cells) == s.Length-1 && ids.IsText() && textscan.KindOf(first.Cell(0)) == textscan.Number
	if short || hasIDs && first.Cell(0) == "" || naming.IsID(first.Cell(0), true) {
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
		return false, invalid.Errorf("%s line %d (%s) could be column names or a row of numbers; pass --header yes or --header no",
			name, first.Line, naming.QuoteList(first.Cells, 4))
	}
	return false, nil
}

// numbersIn returns the numbers in the given columns, and whether all are written as integers.
func numbersIn(rec textscan.Record, columns []int) (values []float64, whole bool) {
	whole = true
	for _, j := range columns {
		cell := rec.Cell(j)
		if v, ok := (textscan.Notation{Comma: strings.Contains(cell, ",")}).Parse(cell); ok {
			values = append(values, v)
		}
		whole = whole && textscan.IsInteger(cell)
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
