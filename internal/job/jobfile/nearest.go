package jobfile

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// nearest returns the key that is the fewest edits from a word, for its length.
func nearest(word string, keys []string) string {
	word = strings.ToLower(strings.TrimLeft(word, "-"))
	distance := func(key string) float64 {
		return float64(levenshtein.ComputeDistance(word, key)) / float64(max(len(word), len(key)))
	}
	return slices.MinFunc(keys, func(a, b string) int { return cmp.Compare(distance(a), distance(b)) })
}
