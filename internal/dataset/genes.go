package dataset

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sneq/sneq/internal/invalid"
)

const geneExpression = "Gene Expression"

// A geneList describes the features of a 10x matrix.
type geneList struct {
	names []string
	// These have an entry for each name, or are nil. A feature of no genome, such as an antibody, has "".
	ids, types, genomes []string
	// labels are the cells' columns, which --drop may also name.
	labels []string
}

// choose returns the features that the options keep, for selecting, and sets t's Features, Aliases, Columns
// and SingleCell. Without --feature-type these are the genes, or all features if they are of one type.
func (g geneList) choose(file string, opts Options, t *Table) (keep []int, err error) {
	types, err := chooseTypes(file, opts.FeatureTypes, namesOf(tally(g.types)))
	if err != nil {
		return nil, err
	}
	var otherTypes, genomes []string
	for j := range g.names {
		if types != nil && !slices.ContainsFunc(types, func(kind string) bool { return strings.EqualFold(kind, g.types[j]) }) {
			otherTypes = append(otherTypes, g.types[j])
			continue
		}
		if keep = append(keep, j); g.genomes != nil {
			genomes = append(genomes, g.genomes[j])
		}
	}
	if otherTypes != nil {
		t.notef("features of type %s are kept, and these are left out: %s; --feature-type changes that", quoteList(types, 10), spellCounts(tally(otherTypes)))
	}
	if genomes = namesOf(tally(genomes)); genomes == nil && len(opts.Genomes) > 0 {
		genomes = namesOf(tally(g.genomes))
	}
	chosen, err := chooseGenomes(file, opts.Genomes, genomes)
	if err != nil {
		return nil, err
	}
	if len(genomes) > 1 {
		keep = slices.DeleteFunc(keep, func(j int) bool { return g.genomes[j] != "" && !slices.Contains(chosen, g.genomes[j]) })
	}
	if len(keep) == 0 {
		return nil, invalid.Errorf("%s has no features to use; check the file, --genome and --feature-type", file)
	}
	t.Features, t.Columns, t.SingleCell = subset(g.names, keep), len(keep), true
	t.Aliases = aliasesOf(t.Features, subset(g.ids, keep))
	if renamed := makeUnique(t.Features); renamed > 0 {
		t.notef("repeats of a feature's name gain -1, -2 and so on: %d", renamed)
	}
	places, _, err := chooseFeatures(t, file, opts, g.labels)
	return subset(keep, places), err
}

// aliasesOf returns the others where they differ from the names, or nil if none does.
func aliasesOf(names, others []string) (aliases []string) {
	for j, other := range others {
		if other == "" || other == names[j] {
			continue
		}
		if aliases == nil {
			aliases = make([]string, len(names))
		}
		aliases[j] = other
	}
	return aliases
}

// chooseTypes returns nil to keep every feature.
func chooseTypes(file string, wanted, present []string) (types []string, err error) {
	if slices.Contains(wanted, "all") {
		return nil, nil
	}
	if len(wanted) == 0 {
		if found := matchName(present, geneExpression); found != nil {
			return []string{present[found[0]]}, nil
		}
		if len(present) > 1 {
			return nil, invalid.Errorf("%s has no gene expression, but features of types %s; choose with --feature-type, or pass --feature-type all", file, quoteList(present, 10))
		}
	}
	for _, want := range wanted {
		found := matchName(present, want)
		switch {
		case present == nil && strings.EqualFold(want, geneExpression):
		case present == nil:
			return nil, invalid.Errorf("%s does not give its features' types; leave out --feature-type", file)
		case found == nil:
			return nil, unknownName(file, "--feature-type", want, present)
		default:
			types = append(types, present[found[0]])
		}
	}
	return types, nil
}

// chooseGenomes returns those of a file's genomes that are wanted, in the file's order. Its only one needs no flag.
func chooseGenomes(file string, wanted, present []string) ([]string, error) {
	if len(wanted) == 0 && len(present) > 1 {
		return nil, invalid.Errorf("%s has the genes of %d genomes (%s); choose one with --genome, or keep them with --genome all",
			file, len(present), quoteList(present, 10))
	}
	if len(wanted) == 0 || slices.Contains(wanted, "all") {
		return present, nil
	}
	if len(present) == 0 {
		return nil, invalid.Errorf("%s does not give its features' genomes; leave out --genome", file)
	}
	var places []int
	for _, want := range wanted {
		found := matchName(present, want)
		if found == nil {
			return nil, unknownName(file, "--genome", want, present)
		}
		places = append(places, found[0])
	}
	slices.Sort(places)
	return subset(present, slices.Compact(places)), nil
}

// makeUnique renames repeats as anndata's var_names_make_unique does, and returns how many.
func makeUnique(names []string) (renamed int) {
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

// tally counts the values that are not empty, in order of first appearance.
func tally(values []string) []Count {
	l := NewLabel("", values)
	counts := make([]Count, len(l.Levels))
	for _, code := range l.Codes {
		counts[code] = Count{l.Levels[code], counts[code].Features + 1}
	}
	return slices.DeleteFunc(counts, func(c Count) bool { return c.Name == "" })
}

func namesOf(counts []Count) (names []string) {
	for _, c := range counts {
		names = append(names, c.Name)
	}
	return names
}

func spellCounts(counts []Count) string {
	var parts []string
	for _, c := range counts[:min(len(counts), 10)] {
		parts = append(parts, fmt.Sprintf("%d of %s", c.Features, quote(c.Name)))
	}
	return strings.Join(parts, ", ")
}
