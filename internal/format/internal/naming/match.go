package naming

import (
	"regexp"
	"slices"
	"strings"

	"github.com/sneq/sneq/internal/invalid"
)

// A Index finds what a value of --keep or --drop stands for among some names.
type Index struct {
	names []string
	// folded has the places of each name in lower case, since a list to keep may be as long as the names.
	folded map[string][]int
}

// NewIndex indexes the names, which must not change.
func NewIndex(names []string) Index {
	x := Index{names, make(map[string][]int, len(names))}
	for j, name := range names {
		lower := strings.ToLower(name)
		x.folded[lower] = append(x.folded[lower], j)
	}
	return x
}

// Find returns the places that a name stands for, or a pattern with *, or several of either with commas between.
// A name matches exactly, or failing that in any letter case. It returns nil if any of several finds nothing.
func (x Index) Find(want string) []int {
	want = Tidy(want)
	alike := x.folded[strings.ToLower(want)]
	exact := slices.DeleteFunc(slices.Clone(alike), func(j int) bool { return x.names[j] != want })
	switch {
	case len(exact) > 0:
		return exact
	case len(alike) > 0:
		return alike
	case strings.Contains(want, ","):
		return x.findAll(strings.Split(want, ","))
	case !strings.Contains(want, "*"):
		return nil
	}
	pattern := "^" + strings.ReplaceAll(regexp.QuoteMeta(want), `\*`, ".*") + "$"
	if found := x.matching(pattern); found != nil {
		return found
	}
	return x.matching("(?i)" + pattern)
}

// HasNames reports whether a flag's value finds something without being a pattern.
func (x Index) HasNames(want string) bool {
	return !strings.Contains(want, "*") && x.Find(want) != nil
}

func (x Index) findAll(wanted []string) (all []int) {
	for _, want := range wanted {
		found := x.Find(want)
		if found == nil {
			return nil
		}
		all = append(all, found...)
	}
	return all
}

func (x Index) matching(pattern string) (found []int) {
	compiled, err := regexp.Compile(pattern)
	if err != nil {
		return nil // it is not valid text, so no name is like it
	}
	for j, name := range x.names {
		if compiled.MatchString(name) {
			found = append(found, j)
		}
	}
	return found
}

// Mark returns, for each name, whether one of a flag's values stands for it.
func (x Index) Mark(file, flag string, values []string) ([]bool, error) {
	marked := make([]bool, len(x.names))
	for _, want := range values {
		found := x.Find(want)
		if found == nil {
			return nil, x.Unknown(file, flag, want)
		}
		for _, j := range found {
			marked[j] = true
		}
	}
	return marked, nil
}

// Unknown refuses a flag's value by the first of its names that stands for nothing.
func (x Index) Unknown(file, flag, want string) error {
	for name := range strings.SplitSeq(want, ",") {
		if x.Find(name) == nil {
			return Unknown(file, flag, name, x.names)
		}
	}
	return Unknown(file, flag, want, x.names)
}

// Match returns the indices of the names equal to want, or failing that equal but for case.
func Match(names []string, want string) []int {
	var exact, folded []int
	want = Tidy(want)
	for i, name := range names {
		if name == want {
			exact = append(exact, i)
		} else if strings.EqualFold(name, want) {
			folded = append(folded, i)
		}
	}
	if exact != nil {
		return exact
	}
	return folded
}

// Unknown refuses a flag's value that is none of the names.
func Unknown(file, flag, want string, names []string) error {
	return invalid.Errorf("%s has nothing named %q for %s; choose from %s", file, want, flag, QuoteList(names, 30))
}
