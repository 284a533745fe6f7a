package dataset

import (
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/width"

	"github.com/sneq/sneq/internal/element"
	"github.com/sneq/sneq/internal/invalid"
)

// notation is the way a file writes its numbers.
type notation struct {
	comma   bool // the decimal mark is a comma
	grouped bool // the other mark may group thousands
}

var (
	groupedByCommas = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$`)
	groupedByPoints = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?$`)
	// eitherWay is a number whose one mark could be decimal or could group thousands.
	eitherWay = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}[.,]\d{3}$`)
)

// parse returns the cell's value if it is a finite number. It allocates only for unusual cells.
func (n notation) parse(cell string) (float64, bool) {
	if v, ok := n.parsePlain(cell); ok {
		return v, true
	}
	cell = strings.Replace(width.Fold.String(trimCell(cell)), "\u2212", "-", 1)
	if n.grouped && n.comma && groupedByPoints.MatchString(cell) {
		cell = strings.ReplaceAll(cell, ".", "")
	} else if n.grouped && !n.comma && groupedByCommas.MatchString(cell) {
		cell = strings.ReplaceAll(cell, ",", "")
	}
	return n.parsePlain(cell)
}

func (n notation) parsePlain(cell string) (float64, bool) {
	for len(cell) > 0 && cell[len(cell)-1] == ' ' {
		cell = cell[:len(cell)-1]
	}
	// Go would read the name 1_2 as twelve.
	if strings.IndexByte(cell, '_') >= 0 {
		return 0, false
	}
	if !n.comma {
		v, err := strconv.ParseFloat(cell, 64)
		return v, err == nil && element.IsFinite(v)
	}
	var stack [32]byte
	swapped := append(stack[:0], cell...)
	for i, b := range swapped {
		switch b {
		case ',':
			swapped[i] = '.'
		case '.':
			return 0, false
		}
	}
	v, err := strconv.ParseFloat(string(swapped), 64)
	return v, err == nil && element.IsFinite(v)
}

// chooseNotation takes the decimal mark from the option, or else from the sampled feature cells.
func chooseNotation(name, decimal string, rows []record, features []int) (notation, error) {
	if decimal != "" {
		return notation{comma: decimal == ",", grouped: true}, nil
	}
	var commas, points int
	var doubt error
	for _, rec := range rows {
		for _, j := range features {
			cell := rec.cell(j)
			mark := strings.LastIndexAny(cell, ".,")
			switch {
			case mark < 0 || kindOf(cell) != number:
			case eitherWay.MatchString(cell):
				if cell[mark] == ',' && doubt == nil {
					doubt = invalid.Errorf(`%s line %d: the comma in %q could be a decimal mark or could group thousands; pass --decimal "," for the first or --decimal "." for the second`, name, rec.line, cell)
				}
			case cell[mark] == ',':
				commas++
			default:
				points++
			}
		}
	}
	if commas+points == 0 {
		return notation{}, doubt
	}
	return notation{comma: commas > points}, nil
}
