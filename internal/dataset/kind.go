package dataset

import (
	"regexp"
	"strconv"
	"strings"
)

// kind is what a cell seems meant to be, before the file's notation is known.
type kind int

const (
	empty   kind = iota
	missing      // a mark in a number's place, such as NA
	number
	word
)

var missingMarks = setOf("na n/a n.a. nan -nan <na> null none nd n.d. missing - -- . ? " +
	"inf +inf -inf infinity -infinity #n/a #div/0! #value! #ref! #num! #name? #null!")

// dressedNumber matches amounts such as (1.5), 12 %, <0.1 and $1,200. They count as numbers, so
// that a column of them is refused rather than taken for a label.
var dressedNumber = regexp.MustCompile(`^[-+−–(<>~'$€£ ]*\p{Nd}+([,.' \x{a0}\x{202f}]\d{3})*([.,]\p{Nd}+)?[-)%$€£ ]*$`)

func kindOf(cell string) kind {
	if cell == "" {
		return empty
	}
	if _, ok := (notation{comma: strings.Contains(cell, ",")}).parse(cell); ok || dressedNumber.MatchString(cell) {
		return number
	}
	if missingMarks[strings.ToLower(cell)] {
		return missing
	}
	return word
}

// profile summarises the sampled cells of a column or a line.
type profile struct {
	count, distinct [word + 1]int // by kind
	cells, integers int
}

func profileOf(cells []string) profile {
	p := profile{cells: len(cells)}
	seen := map[string]bool{}
	for _, cell := range cells {
		k := kindOf(cell)
		p.count[k]++
		if !seen[cell] {
			seen[cell] = true
			p.distinct[k]++
		}
		if k == number && isInteger(cell) {
			p.integers++
		}
	}
	return p
}

// isText says that the words are the content, and not strays among numbers.
func (p profile) isText() bool {
	return p.count[word] > p.count[number] && p.distinct[word] >= p.distinct[number]
}

func (p profile) levels() int {
	return p.distinct[empty] + p.distinct[missing] + p.distinct[number] + p.distinct[word]
}

func (p profile) isCategory() bool { return 2*p.levels() <= p.cells }

func columnOf(rows []record, j int) []string {
	cells := make([]string, len(rows))
	for i, rec := range rows {
		cells[i] = rec.cell(j)
	}
	return cells
}

func isInteger(cell string) bool {
	if strings.ContainsAny(cell, ".,") {
		return false
	}
	_, err := strconv.ParseInt(cell, 10, 64)
	return err == nil
}

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for w := range strings.FieldsSeq(words) {
		set[w] = true
	}
	return set
}
