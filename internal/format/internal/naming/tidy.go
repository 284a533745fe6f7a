// Package naming tidies, matches and quotes the names in a file, and knows what the usual ones mean.
package naming

import (
	"fmt"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/sneq/sneq/internal/format/internal/escape"
)

// MakeUnique renames repeats as anndata's var_names_make_unique does, and returns how many.
func MakeUnique(names []string) (renamed int) {
	taken, suffix := make(map[string]bool, len(names)), make(map[string]int, len(names))
	for _, name := range names {
		taken[name] = true
	}
	for j, name := range names {
		n, seen := suffix[name]
		if seen {
			for taken[names[j]] {
				n++
				names[j] = fmt.Sprintf("%s-%d", name, n)
			}
			taken[names[j]] = true
			renamed++
		}
		suffix[name] = n
	}
	return renamed
}

// SetOf returns the words, which have spaces between them, as a set.
func SetOf(words string) map[string]bool {
	set := map[string]bool{}
	for w := range strings.FieldsSeq(words) {
		set[w] = true
	}
	return set
}

// Trim removes the spaces and NULs that pad a cell.
func Trim(cell string) string {
	return strings.TrimFunc(cell, func(r rune) bool { return unicode.IsSpace(r) || r == 0 })
}

// Tidy gives one spelling to names and labels that look the same.
func Tidy(cell string) string {
	return norm.NFC.String(strings.ReplaceAll(Trim(escape.String(cell)), "\u00a0", " "))
}
