package plot

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

func blank(name string) bool { return strings.TrimSpace(name) == "" }

// number reads a label as a finite number.
func number(name string) (float64, bool) {
	v, err := strconv.ParseFloat(strings.TrimSpace(name), 64)
	return v, err == nil && !math.IsNaN(v) && !math.IsInf(v, 0)
}

// missingNumber knows what common tools write in a numeric column for a value that has no place on a scale.
func missingNumber(name string) bool {
	spellings := []string{"", "na", "n/a", "nan", "null", "none", "inf", "+inf", "-inf"}
	return slices.Contains(spellings, strings.ToLower(strings.TrimSpace(name)))
}

// compareNaturally puts numbers first, by value, and then words, with "b2" before "B10".
func compareNaturally(a, b string) int {
	value := func(name string) float64 {
		if v, ok := number(name); ok {
			return v
		}
		return math.Inf(1)
	}
	return cmp.Or(cmp.Compare(value(a), value(b)), strings.Compare(sortKey(a), sortKey(b)), strings.Compare(a, b))
}

var digits = regexp.MustCompile(`[0-9]+`)

// sortKey pads runs of digits to one width, so that they compare by value.
func sortKey(name string) string {
	const width = 20
	return digits.ReplaceAllStringFunc(strings.ToLower(name), func(run string) string {
		return strings.Repeat("0", max(0, width-len(run))) + run
	})
}
