package dataset

import (
	"fmt"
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

// columnRoles are a table's columns, with the role of each.
type columnRoles struct {
	file      string
	hasHeader bool

	names    []string // "column3" where the file gives none
	unnamed  []bool
	roles    []role
	kept     []bool // the columns that --keep names, or nil without it
	features []int  // the columns that are read as features
}

// setNames gives the table n columns, whose roles are undecided.
func (c *columnRoles) setNames(n int, heading func(column int) string) {
	c.names, c.unnamed, c.roles = make([]string, n), make([]bool, n), make([]role, n)
	for j := range n {
		c.names[j] = tidyText(heading(j))
		if c.names[j] == "" {
			c.names[j], c.unnamed[j] = fmt.Sprintf("column%d", j+1), true
		}
	}
}

// applyFlags gives their roles to the columns that the options name.
func (c *columnRoles) applyFlags(opts Options) error {
	index := indexNames(c.names)
	if len(opts.Keep) > 0 && !opts.Transpose {
		var err error
		if c.kept, err = index.mark(c.file, "--keep", opts.Keep); err != nil {
			return err
		}
	}
	if !opts.Transpose { // else labels are lines
		for _, want := range opts.LabelColumns {
			if err := c.assign("--labels", want, matchName(c.names, want), asLabel); err != nil {
				return err
			}
		}
	}
	if opts.IDColumn != "" {
		found := matchName(c.names, opts.IDColumn)
		if len(found) > 1 {
			return invalid.Errorf("%s has %d columns named %q; give the one for --id-column a name of its own", c.file, len(found), opts.IDColumn)
		}
		if err := c.assign("--id-column", opts.IDColumn, found, asID); err != nil {
			return err
		}
	}
	for _, want := range opts.Drop {
		found := index.find(want)
		if opts.Transpose && !index.hasNames(want) {
			continue // it stands for lines
		}
		if found == nil {
			return index.unknown(c.file, "--drop", want)
		}
		if len(found) > 1 && strings.Contains(want, "*") {
			found = slices.DeleteFunc(found, func(j int) bool { return c.roles[j] == asLabel || c.roles[j] == asID })
		}
		if err := c.assign("--drop", want, found, dropped); err != nil {
			return err
		}
	}
	return nil
}

func (c *columnRoles) assign(flag, want string, columns []int, r role) error {
	if columns == nil {
		return unknownName(c.file, flag, want, c.names)
	}
	for _, j := range columns {
		if c.roles[j] != undecided && c.roles[j] != r {
			return invalid.Errorf("%s column %s is named by %s and by another flag; give it to only one of --id-column, --labels and --drop",
				c.file, quote(c.names[j]), flag)
		}
		c.roles[j] = r
	}
	return nil
}

// decideRoles gives a role to each remaining column, from its name and its sampled cells.
func (c *columnRoles) decideRoles(t *Table, profileFor func(column int) profile, opts Options) {
	hasIDs, transposed := slices.Contains(c.roles, asID), opts.Transpose
	for j, name := range c.names {
		if c.roles[j] == asLabel && matchName(opts.LabelColumns, name) != nil && !profileFor(j).isText() {
			t.notef("column %s holds numbers, but --labels makes it a label, so it is not among the features", quote(name))
		}
		if c.roles[j] != undecided {
			continue
		}
		p := profileFor(j)
		index := j == 0 && c.hasHeader && c.unnamed[j] || strings.HasPrefix(name, "Unnamed: 0")
		named := isIDName(name, j == 0) && (p.isText() || p.integers == p.count[number])
		// Under --transpose a column is a sample, whose name may well end in "id".
		named = named && (j == 0 || !transposed)
		unique := p.isText() && (j == 0 || p.levels() == p.cells && p.cells >= 10)
		switch {
		case c.unnamed[j] && p.count[empty] == p.cells && p.cells > 0:
			c.roles[j] = spacer
			t.notef("column %d has no name or values and is left out", j+1)
		case p.count[empty] == p.cells && p.cells > 0 && !transposed:
			c.roles[j] = spacer
			t.notef("column %s is empty and is left out", quote(name))
		case !hasIDs && (index || (named || unique) && (transposed || !p.isCategory())):
			c.roles[j], hasIDs = asID, true
			c.noteIDs(t, j, transposed)
		case index:
			c.roles[j] = dropped
			t.notef("column %s is a row index and is left out", quote(name))
		case (named || p.isText()) && transposed:
			c.roles[j] = dropped
			t.notef("column %s holds text and is left out", quote(name))
		case p.isText():
			c.roles[j] = asText
			t.notef("column %s holds text and is kept as a label", quote(name))
		case named:
			c.roles[j] = asLabel
			t.notef("column %s is named like an id and is kept as a label", quote(name))
		default:
			c.roles[j] = asFeature
		}
	}
	if transposed {
		c.dropGeneFacts(t)
		return
	}
	c.setKnownAside(t, profileFor)
	c.applyKeep(t)
}

// setKnownAside takes from the features the columns whose names say that they are none, unless --keep names them.
func (c *columnRoles) setKnownAside(t *Table, profileFor func(column int) profile) {
	for j, meant := range meaningsOf(c.names) {
		if meant == unknownMeaning || c.roles[j] != asFeature || c.kept != nil && c.kept[j] {
			continue
		}
		switch p := profileFor(j); {
		case meant == anID && p.levels() == p.cells && !slices.Contains(c.roles, asID):
			c.roles[j] = asID
			c.noteIDs(t, j, false)
			continue
		case meant.isAmount():
			c.roles[j] = asMeasure
		default:
			c.roles[j] = asCategory
		}
		t.notef("column %s is named like %s and is kept as a label; --keep '*' makes it a feature", quote(c.names[j]), meant)
	}
}

func (c *columnRoles) applyKeep(t *Table) {
	if c.kept == nil {
		return
	}
	all := c.columnsWith(asFeature)
	for _, j := range all {
		if !c.kept[j] {
			c.roles[j] = dropped
		}
	}
	noteChoice(t, len(c.columnsWith(asFeature)), len(all))
}

// Among barcodes, up to mostGeneFacts other headings are taken for no cells, whatever they are.
const mostGeneFacts = 20

// dropGeneFacts leaves out the columns of a transposed table that describe its features, and are no samples.
func (c *columnRoles) dropGeneFacts(t *Table) {
	columns := c.columnsWith(asFeature)
	others := slices.DeleteFunc(slices.Clone(columns), func(j int) bool { return feature.IsBarcode(c.names[j]) })
	fewOthers := len(others) <= min(mostGeneFacts, len(columns)/5)
	for _, j := range others {
		if fewOthers || geneFacts.MatchString(plainName(c.names[j])) {
			c.roles[j] = dropped
			t.notef("column %s describes the features and is left out", quote(c.names[j]))
		}
	}
}

func (c *columnRoles) noteIDs(t *Table, j int, transposed bool) {
	what, where := "ids", "column "+quote(c.names[j])
	if transposed {
		what = "feature names"
	}
	if j == 0 && c.unnamed[j] {
		where = "the first column"
	}
	t.notef("%s are taken from %s", what, where)
}

// describe gives t its columns, and returns the column of ids, or -1.
func (c *columnRoles) describe(t *Table) (idColumn int) {
	t.Columns = len(c.features)
	if c.hasHeader {
		t.Features = subset(c.names, c.features)
	}
	idColumn = slices.Index(c.roles, asID)
	if idColumn >= 0 && !c.unnamed[idColumn] && c.names[idColumn] != "Unnamed: 0" {
		t.IDName = c.names[idColumn]
	}
	return idColumn
}

// labelColumns lists the labels. Those known only by name come last, so that text colours a plot before they do.
func (c *columnRoles) labelColumns() []int {
	return append(c.columnsWith(asLabel, asText), c.columnsWith(asCategory, asMeasure)...)
}

func (c *columnRoles) columnsWith(roles ...role) []int {
	var columns []int
	for j, r := range c.roles {
		if slices.Contains(roles, r) {
			columns = append(columns, j)
		}
	}
	return columns
}
