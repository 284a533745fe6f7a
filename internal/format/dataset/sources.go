package dataset

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sneq/sneq/internal/format/internal/pick"
)

const (
	// pairingSample is how many of an earlier source's ids are looked for among the present ones.
	pairingSample = 64
	// leastShared is the share of the smaller one's ids that two sources must have in common to be the same input.
	leastShared = 0.5
)

// sources say which input each row of a table is from. A table that is no join has one, with no name.
type sources struct {
	Label
	ids []string
	// prefixed is set if every id has its source and a colon in front.
	prefixed bool
}

func sourcesOf(a Annotations) sources {
	at := slices.IndexFunc(a.Labels, func(l Label) bool { return l.Name == SourceLabel })
	if at < 0 {
		return sources{Label: Label{Levels: []string{""}, Codes: make([]int32, len(a.IDs))}, ids: a.IDs}
	}
	s := sources{Label: a.Labels[at], ids: a.IDs, prefixed: len(a.IDs) > 0}
	for row := 0; row < len(a.IDs) && s.prefixed; row++ {
		rest, ok := strings.CutPrefix(a.IDs[row], s.Levels[s.Codes[row]])
		s.prefixed = ok && strings.HasPrefix(rest, ":")
	}
	return s
}

// ownID returns a row's id as its input has it.
func (s sources) ownID(row int) string {
	if s.prefixed {
		return s.ids[row][len(s.Levels[s.Codes[row]])+1:]
	}
	return s.ids[row]
}

func (s sources) sizes() []int {
	sizes := make([]int, len(s.Levels))
	for _, code := range s.Codes {
		sizes[code]++
	}
	return sizes
}

// isPartOf reports whether a source's name is another's, less some folders at its ends.
func isPartOf(part, whole string) bool { return strings.Contains("/"+whole+"/", "/"+part+"/") }

// A sourcePair is the evidence that an earlier source is a present one.
type sourcePair struct {
	then, now int32
	// likeness is the share of the ids of either that both have.
	likeness float64
}

// pairSources returns the present source of each earlier one, or -1. It is the one of the same name, or else the one that
// shares most of its ids. Where ids need their source to tell them apart, the names must also be of one path.
func pairSources(then, now sources) []int32 {
	pairs, taken := slices.Repeat([]int32{-1}, len(then.Levels)), make([]bool, len(now.Levels))
	places := pick.Places(now.Levels)
	for source, name := range then.Levels {
		if place, ok := places[name]; ok {
			pairs[source], taken[place] = int32(place), true
		}
	}
	if !slices.Contains(pairs, -1) {
		return pairs
	}
	for _, p := range likelyPairs(then, now, pairs) {
		was, is := then.Levels[p.then], now.Levels[p.now]
		if pairs[p.then] >= 0 || then.prefixed && taken[p.now] {
			continue
		}
		if !then.prefixed || !now.prefixed || isPartOf(was, is) || isPartOf(is, was) {
			pairs[p.then], taken[p.now] = p.now, true
		}
	}
	return pairs
}

// likelyPairs returns the present sources that share enough ids with each earlier one that has no pair, the likeliest first.
func likelyPairs(then, now sources, pairs []int32) (likely []sourcePair) {
	thenSizes, nowSizes := then.sizes(), now.sizes()
	seen, sampled := make([]int, len(pairs)), make([]int, len(pairs))
	owners := map[string][]int32{}
	for row, source := range then.Codes {
		if pairs[source] < 0 && seen[source]*pairingSample >= sampled[source]*thenSizes[source] {
			owners[then.ownID(row)] = append(owners[then.ownID(row)], source)
			sampled[source]++
		}
		seen[source]++
	}
	found := map[[2]int32]int{}
	for row, source := range now.Codes {
		for _, owner := range owners[now.ownID(row)] {
			found[[2]int32{owner, source}]++
		}
	}
	for pair, count := range found {
		was, is := float64(thenSizes[pair[0]]), float64(nowSizes[pair[1]])
		shared := min(was*float64(count)/float64(sampled[pair[0]]), was, is)
		if shared >= leastShared*min(was, is) {
			likely = append(likely, sourcePair{pair[0], pair[1], shared / (was + is - shared)})
		}
	}
	slices.SortFunc(likely, func(a, b sourcePair) int {
		return cmp.Or(cmp.Compare(b.likeness, a.likeness), cmp.Compare(a.then, b.then), cmp.Compare(a.now, b.now))
	})
	return likely
}

// KeepSources returns a join's annotations with the shorter names that an earlier map has for some of its sources, so that
// their rows keep their ids. Those names are from when fewer folders told the inputs apart. It says how many it kept.
func (a Annotations) KeepSources(earlier Annotations) (_ Annotations, kept int) {
	then, now := sourcesOf(earlier), sourcesOf(a)
	if !then.prefixed || !now.prefixed {
		return a, 0
	}
	label := now.Label
	label.Levels = slices.Clone(label.Levels)
	for source, pair := range pairSources(then, now) {
		if name := then.Levels[source]; pair >= 0 && name != now.Levels[pair] && isPartOf(name, now.Levels[pair]) {
			label.Levels[pair] = name
			kept++
		}
	}
	if kept == 0 {
		return a, 0
	}
	a.IDs, a.Labels = make([]string, len(a.IDs)), slices.Clone(a.Labels)
	for row, source := range label.Codes {
		a.IDs[row] = label.Levels[source] + ":" + now.ownID(row)
	}
	a.Labels[slices.IndexFunc(a.Labels, func(l Label) bool { return l.Name == SourceLabel })] = label
	return a, kept
}

// IDsIn returns an earlier table's ids as a later one spells them, where they have gained, lost or changed their source.
func (a Annotations) IDsIn(later Annotations) []string {
	then, now := sourcesOf(a), sourcesOf(later)
	if !then.prefixed && !now.prefixed {
		return a.IDs
	}
	pairs, ids := pairSources(then, now), slices.Clone(a.IDs)
	for row, source := range then.Codes {
		switch pair := pairs[source]; {
		case pair < 0:
		case !now.prefixed:
			ids[row] = then.ownID(row)
		case !then.prefixed || then.Levels[source] != now.Levels[pair]:
			ids[row] = now.Levels[pair] + ":" + then.ownID(row)
		}
	}
	return ids
}

// SourceLabel names the label that says which input a row is from.
const SourceLabel = "source"
