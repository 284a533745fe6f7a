package role

import (
	"slices"

	"github.com/sneq/sneq/internal/format/dataset"
	"github.com/sneq/sneq/internal/format/internal/naming"
	"github.com/sneq/sneq/internal/format/internal/pick"
	"github.com/sneq/sneq/internal/invalid"
)

// ChooseFeatures applies --keep and --drop to a matrix whose features t names, by either of their names. It leaves t
// with the chosen features, and returns their former places. --drop may also name others, which are returned.
func ChooseFeatures(t *dataset.Table, file string, opts dataset.Options, others []string) (places []int, dropped []string, err error) {
	if len(opts.Keep)+len(opts.Drop) == 0 {
		return pick.All(t.Columns), nil, nil
	}
	if t.Features == nil && len(opts.Keep) > 0 {
		return nil, nil, invalid.Errorf("%s has no feature names for --keep to go by; leave the flag out", file)
	}
	names := slices.Concat(t.Features, t.Aliases)
	kept, err := naming.NewIndex(names).Mark(file, "--keep", opts.Keep)
	if err != nil {
		return nil, nil, err
	}
	drop, err := naming.NewIndex(slices.Concat(others, names)).Mark(file, "--drop", opts.Drop)
	if err != nil {
		return nil, nil, err
	}
	for i, name := range others {
		if drop[i] {
			dropped = append(dropped, name)
		}
	}
	named := func(marked []bool, j int) bool {
		return t.Features != nil && marked[j] || t.Aliases != nil && marked[t.Columns+j]
	}
	for j := range t.Columns {
		if (len(opts.Keep) == 0 || named(kept, j)) && !named(drop[len(others):], j) {
			places = append(places, j)
		}
	}
	if places == nil {
		return nil, nil, invalid.Errorf("%s has no features left; give fewer to --drop, or more to --keep", file)
	}
	NoteChoice(t, len(places), t.Columns)
	t.Features, t.Aliases, t.Columns = pick.Subset(t.Features, places), pick.Subset(t.Aliases, places), len(places)
	return places, dropped, nil
}

// NoteChoice says how many features --keep and --drop leave, unless that is all.
func NoteChoice(t *dataset.Table, kept, all int) {
	if kept < all {
		t.Notef("--keep and --drop leave %d of %d features", kept, all)
	}
}
