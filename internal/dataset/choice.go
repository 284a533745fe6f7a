package dataset

import (
	"regexp"
	"slices"
	"strings"

	"github.com/sneq/sneq/internal/invalid"
)

// A nameIndex finds what a value of --keep or --drop stands for among some names.
type nameIndex struct {
	names []string
	// folded has the places of each name in lower case, since a list to keep may be as long as the names.
	folded map[string][]int
}

func indexNames(names []string) nameIndex {
	x := nameIndex{names, make(map[string][]int, len(names))}
	for j, name := range names {
		lower := strings.ToLower(name)
		x.folded[lower] = append(x.folded[lower], j)
	}
	return x
}

// find returns the places that a name stands for, or a pattern with *, or several of either with commas between.
// A name matches exactly, or failing that in any letter case. It returns nil if any of several finds nothing.
func (x nameIndex) find(want string) []int {
	want = tidyText(want)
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

// hasNames reports whether a flag's value finds something without being a pattern.
func (x nameIndex) hasNames(want string) bool {
	return !strings.Contains(want, "*") && x.find(want) != nil
}

func (x nameIndex) findAll(wanted []string) (all []int) {
	for _, want := range wanted {
		found := x.find(want)
		if found == nil {
			return nil
		}
		all = append(all, found...)
	}
	return all
}

func (x nameIndex) matching(pattern string) (found []int) {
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

// mark returns, for each name, whether one of a flag's values stands for it.
func (x nameIndex) mark(file, flag string, values []string) ([]bool, error) {
	marked := make([]bool, len(x.names))
	for _, want := range values {
		found := x.find(want)
		if found == nil {
			return nil, x.unknown(file, flag, want)
		}
		for _, j := range found {
			marked[j] = true
		}
	}
	return marked, nil
}

// unknown refuses a flag's value by the first of its names that stands for nothing.
func (x nameIndex) unknown(file, flag, want string) error {
	for name := range strings.SplitSeq(want, ",") {
		if x.find(name) == nil {
			return unknownName(file, flag, name, x.names)
		}
	}
	return unknownName(file, flag, want, x.names)
}

// chooseFeatures applies --keep and --drop to a matrix whose features t names, by either of their names. It leaves t
// with the chosen features, and returns their former places. --drop may also name others, which are returned.
func chooseFeatures(t *Table, file string, opts Options, others []string) (places []int, droppedOthers []string, err error) {
	if len(opts.Keep)+len(opts.Drop) == 0 {
		return firstIndices(t.Columns), nil, nil
	}
	if t.Features == nil && len(opts.Keep) > 0 {
		return nil, nil, invalid.Errorf("%s has no feature names for --keep to go by; leave the flag out", file)
	}
	names := slices.Concat(t.Features, t.Aliases)
	kept, err := indexNames(names).mark(file, "--keep", opts.Keep)
	if err != nil {
		return nil, nil, err
	}
	dropped, err := indexNames(slices.Concat(others, names)).mark(file, "--drop", opts.Drop)
	if err != nil {
		return nil, nil, err
	}
	for i, name := range others {
		if dropped[i] {
			droppedOthers = append(droppedOthers, name)
		}
	}
	named := func(marked []bool, j int) bool {
		return t.Features != nil && marked[j] || t.Aliases != nil && marked[t.Columns+j]
	}
	for j := range t.Columns {
		if (len(opts.Keep) == 0 || named(kept, j)) && !named(dropped[len(others):], j) {
			places = append(places, j)
		}
	}
	if places == nil {
		return nil, nil, invalid.Errorf("%s has no features left; give fewer to --drop, or more to --keep", file)
	}
	noteChoice(t, len(places), t.Columns)
	t.Features, t.Aliases, t.Columns = subset(t.Features, places), subset(t.Aliases, places), len(places)
	return places, droppedOthers, nil
}

func noteChoice(t *Table, kept, all int) {
	if kept < all {
		t.notef("--keep and --drop leave %d of %d features", kept, all)
	}
}

// subset returns the values at some places, or nil if there are no values.
func subset[T any, I int | int32](values []T, places []I) []T {
	if values == nil {
		return nil
	}
	picked := make([]T, len(places))
	for i, place := range places {
		picked[i] = values[place]
	}
	return picked
}
