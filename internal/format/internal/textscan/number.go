package textscan

import (
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/width"

	"github.com/sneq/sneq/internal/format/internal/element"
	"github.com/sneq/sneq/internal/format/internal/naming"
)

// Notation is the way a file writes its numbers.
type Notation struct {
	Comma   bool // the decimal mark is a comma
	Grouped bool // the other mark may group thousands
}

var (
	groupedByCommas = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$`)
	groupedByPoints = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?$`)
	// EitherWay is a number whose one mark could be decimal or could group thousands.
	EitherWay = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}[.,]\d{3}$`)
)

// Parse returns the cell's value if it is a finite number. It allocates only for unusual cells.
func (n Notation) Parse(cell string) (float64, bool) {
	if v, ok := n.ParsePlain(cell); ok {
		return v, true
	}
	cell = strings.Replace(width.Fold.String(naming.Trim(cell)), "\u2212", "-", 1)
	if n.Grouped && n.Comma && groupedByPoints.MatchString(cell) {
		cell = strings.ReplaceAll(cell, ".", "")
	} else if n.Grouped && !n.Comma && groupedByCommas.MatchString(cell) {
		cell = strings.ReplaceAll(cell, ",", "")
	}
	return n.ParsePlain(cell)
}

// ParsePlain is Parse without grouped thousands or typographic digits and signs.
func (n Notation) ParsePlain(cell string) (float64, bool) {
	for len(cell) > 0 && cell[len(cell)-1] == ' ' {
		cell = cell[:len(cell)-1]
	}
	// Go would read the name 1_2 as twelve.
	if strings.IndexByte(cell, '_') >= 0 {
		return 0, false
	}
	if !n.Comma {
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
