package dataset

import (
	"strings"

	"github.com/sneq/sneq/internal/invalid"
)

// numbersAreNames decides whether the record at index at, which has numbers, is the header.
func numbersAreNames(name string, s *sample, at int, numeric []int) (bool, error) {
	first, below := s.records[at], s.records[at+1:]
	if len(below) == 0 {
		return false, nil
	}
	ids := profileOf(columnOf(below, 0))
	fromPandas := below[0].cell(0) == "0" || first.cell(1) == "0" && first.cell(2) == "1"
	hasIDs := ids.isText() || fromPandas && ids.integers == ids.cells && ids.levels() == ids.cells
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
