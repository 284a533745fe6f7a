package textscan

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/sneq/sneq/internal/format/internal/naming"
)

// kind is what a cell seems meant to be, before the file's notation is known.
type kind int

// The kinds of cell.
const (
	Empty   kind = iota
	Missing      // a mark in a number's place, such as NA
	Number
	Word
)

var missingMarks = naming.SetOf("na n/a n.a. nan -nan <na> null none nd n.d. missing - -- . ? " +
	"inf +inf -inf infinity -infinity #n/a #div/0! #value! #ref! #num! #name? #null!")

// formattedNumber matches amounts such as (1.5), 12 %, <0.1 and $1,200. They count as numbers, so
// that a column of them is refused rather than taken for a label.
var formattedNumber = regexp.MustCompile(`^[-+−–(<>~'$€£ ]*\p{Nd}+([,.' \x{a0}\x{202f}]\d{3})*([.,]\p{Nd}+)?[-)%$€£ ]*$`)

// KindOf takes a cell without its padding.
func KindOf(cell string) kind {
	if cell == "" {
		return Empty
	}
	if _, ok := (Notation{Comma: strings.Contains(cell, ",")}).Parse(cell); ok || formattedNumber.MatchString(cell) {
		return Number
	}
	if missingMarks[strings.ToLower(cell)] {
		return Missing
	}
	return Word
}

// Profile summarises the sampled cells of a column or a line.
type Profile struct {
	Count, Distinct [Word + 1]int // by kind
	Cells, Integers int
}

// ProfileOf counts the cells of each kind.
func ProfileOf(cells []string) Profile {
	p := Profile{Cells: len(cells)}
	seen := map[string]bool{}
	for _, cell := range cells {
		k := KindOf(cell)
		p.Count[k]++
		if !seen[cell] {
			seen[cell] = true
			p.Distinct[k]++
		}
		if k == Number && IsInteger(cell) {
			p.Integers++
		}
	}
	return p
}

// IsText says that the words are the content, and not strays among numbers.
func (p Profile) IsText() bool {
	return p.Count[Word] > p.Count[Number] && p.Distinct[Word] >= p.Distinct[Number]
}

// Levels is the number of distinct cells.
func (p Profile) Levels() int {
	return p.Distinct[Empty] + p.Distinct[Missing] + p.Distinct[Number] + p.Distinct[Word]
}

// IsCategory says that the cells repeat too much to be names.
func (p Profile) IsCategory() bool { return 2*p.Levels() <= p.Cells }

// IsInteger reports whether a cell has only digits, perhaps after a sign.
func IsInteger(cell string) bool {
	if strings.ContainsAny(cell, ".,") {
		return false
	}
	_, err := strconv.ParseInt(cell, 10, 64)
	return err == nil
}
