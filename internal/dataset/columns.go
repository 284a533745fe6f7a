package dataset

import (
	"slices"
	"strings"

	"github.com/sneq/sneq/internal/feature"
	"github.com/sneq/sneq/internal/invalid"
)

// role is what becomes of a column.
type role int

const (
	undecided role = iota
	asFeature
	asVector // lists of numbers
	asID
	asLabel    // asked for
	asText     // a label by its content
	asCategory // numbers that are a label by their name
	asMeasure  // likewise, but they are amounts
	dropped
	spacer // without values, and refused if it gains any
)

// applyFlags gives their roles to the columns that the options name.
func (l *layout) applyFlags(opts Options) error {
	index := indexNames(l.names)
	if len(opts.Keep) > 0 && !opts.Transpose {
		var err error
		if l.kept, err = index.mark(l.file, "--keep", opts.Keep); err != nil {
			return err
		}
	}
	if !opts.Transpose { // else labels are lines
		for _, want := range opts.LabelColumns {
			if err := l.assign("--labels", want, matchName(l.names, want), asLabel); err != nil {
				return err
			}
		}
	}
	if opts.IDColumn != "" {
		found := matchName(l.names, opts.IDColumn)
		if len(found) > 1 {
			return invalid.Errorf("%s has %d columns named %q; give the one for --id-column a name of its own", l.file, len(found), opts.IDColumn)
		}
		if err := l.assign("--id-column", opts.IDColumn, found, asID); err != nil {
			return err
		}
	}
	for _, want := range opts.Drop {
		found := index.find(want)
		if opts.Transpose && !index.hasNames(want) {
			continue // it stands for lines
		}
		if found == nil {
			return index.unknown(l.file, "--drop", want)
		}
		if len(found) > 1 && strings.Contains(want, "*") {
			found = slices.DeleteFunc(found, func(j int) bool { return l.roles[j] == asLabel || l.roles[j] == asID })
		}
		if err := l.assign("--drop", want, found, dropped); err != nil {
			return err
		}
	}
	return nil
}

func (l *layout) assign(flag, want string, columns []int, r role) error {
	if columns == nil {
		return unknownName(l.file, flag, want, l.names)
	}
	for _, j := range columns {
		if l.roles[j] != undecided && l.roles[j] != r {
			return invalid.Errorf("%s column %s is named by %s and by another flag; give it to only one of --id-column, --labels and --drop",
				l.file, quote(l.names[j]), flag)
		}
		l.roles[j] = r
	}
	return nil
}

// decideRoles gives a role to each remaining column, from its name and its sampled cells.
func (l *layout) decideRoles(t *Table, profileFor func(column int) profile, opts Options) {
	hasIDs, transposed := slices.Contains(l.roles, asID), opts.Transpose
	for j, name := range l.names {
		if l.roles[j] == asLabel && matchName(opts.LabelColumns, name) != nil && !profileFor(j).isText() {
			t.notef("column %s holds numbers, but --labels makes it a label, so it is not among the features", quote(name))
		}
		if l.roles[j] != undecided {
			continue
		}
		p := profileFor(j)
		index := j == 0 && l.hasHeader && l.unnamed[j] || strings.HasPrefix(name, "Unnamed: 0")
		named := isIDName(name, j == 0) && (p.isText() || p.integers == p.count[number])
		// Under --transpose a column is a sample, whose name may well end in "id".
		named = named && (j == 0 || !transposed)
		unique := p.isText() && (j == 0 || p.levels() == p.cells && p.cells >= 10)
		switch {
		case l.unnamed[j] && p.count[empty] == p.cells && p.cells > 0:
			l.roles[j] = spacer
			t.notef("column %d has no name or values and is left out", j+1)
		case p.count[empty] == p.cells && p.cells > 0 && !transposed:
			l.roles[j] = spacer
			t.notef("column %s is empty and is left out", quote(name))
		case !hasIDs && (index || (named || unique) && (transposed || !p.isCategory())):
			l.roles[j], hasIDs = asID, true
			l.noteIDs(t, j, transposed)
		case index:
			l.roles[j] = dropped
			t.notef("column %s is a row index and is left out", quote(name))
		case (named || p.isText()) && transposed:
			l.roles[j] = dropped
			t.notef("column %s holds text and is left out", quote(name))
		case p.isText():
			l.roles[j] = asText
			t.notef("column %s holds text and is kept as a label", quote(name))
		case named:
			l.roles[j] = asLabel
			t.notef("column %s is named like an id and is kept as a label", quote(name))
		default:
			l.roles[j] = asFeature
		}
	}
	if transposed {
		l.dropGeneFacts(t)
		return
	}
	l.setKnownAside(t, profileFor)
	l.applyKeep(t)
}

// setKnownAside takes from the features the columns whose names say that they are none, unless --keep names them.
func (l *layout) setKnownAside(t *Table, profileFor func(column int) profile) {
	for j, meant := range meaningsOf(l.names) {
		if meant == unknownMeaning || l.roles[j] != asFeature || l.kept != nil && l.kept[j] {
			continue
		}
		switch p := profileFor(j); {
		case meant == anID && p.levels() == p.cells && !slices.Contains(l.roles, asID):
			l.roles[j] = asID
			l.noteIDs(t, j, false)
			continue
		case meant.isAmount():
			l.roles[j] = asMeasure
		default:
			l.roles[j] = asCategory
		}
		t.notef("column %s is named like %s and is kept as a label; --keep '*' makes it a feature", quote(l.names[j]), meant)
	}
}

func (l *layout) applyKeep(t *Table) {
	if l.kept == nil {
		return
	}
	all := l.columnsWith(asFeature)
	for _, j := range all {
		if !l.kept[j] {
			l.roles[j] = dropped
		}
	}
	t.noteChoice(len(l.columnsWith(asFeature)), len(all))
}

// Among barcodes, up to mostGeneFacts other headings are taken for no cells, whatever they are.
const mostGeneFacts = 20

// dropGeneFacts leaves out the columns of a transposed table that describe its features, and are no samples.
func (l *layout) dropGeneFacts(t *Table) {
	columns := l.columnsWith(asFeature)
	others := slices.DeleteFunc(slices.Clone(columns), func(j int) bool { return feature.IsBarcode(l.names[j]) })
	fewOthers := len(others) <= min(mostGeneFacts, len(columns)/5)
	for _, j := range others {
		if fewOthers || geneFacts.MatchString(plainName(l.names[j])) {
			l.roles[j] = dropped
			t.notef("column %s describes the features and is left out", quote(l.names[j]))
		}
	}
}

func (l *layout) noteIDs(t *Table, j int, transposed bool) {
	what, where := "ids", "column "+quote(l.names[j])
	if transposed {
		what = "feature names"
	}
	if j == 0 && l.unnamed[j] {
		where = "the first column"
	}
	t.notef("%s are taken from %s", what, where)
}

// describe gives t its columns, and returns the column of ids, or -1.
func (l *layout) describe(t *Table) (idColumn int) {
	t.Columns = len(l.features)
	if l.hasHeader {
		t.Features = subset(l.names, l.features)
	}
	idColumn = slices.Index(l.roles, asID)
	if idColumn >= 0 && !l.unnamed[idColumn] && l.names[idColumn] != "Unnamed: 0" {
		t.IDName = l.names[idColumn]
	}
	return idColumn
}

// labelColumns lists the labels. Those known only by name come last, so that text colours a plot before they do.
func (l *layout) labelColumns() []int {
	return append(l.columnsWith(asLabel, asText), l.columnsWith(asCategory, asMeasure)...)
}

func (l *layout) columnsWith(roles ...role) []int {
	var columns []int
	for j, r := range l.roles {
		if slices.Contains(roles, r) {
			columns = append(columns, j)
		}
	}
	return columns
}
