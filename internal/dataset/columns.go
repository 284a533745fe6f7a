package dataset

import (
	"regexp"
	"slices"
	"strings"

	"github.com/sneq/sneq/internal/invalid"
)

// role is what becomes of a column.
type role int

const (
	undecided role = iota
	asFeature
	asVector // lists of numbers
	asID
	asLabel // asked for
	asText  // a label by its content
	dropped
	spacer // without values, and refused if it gains any
)

var (
	idName = regexp.MustCompile(`(?i)^(id|index|barcodes?|row[_. ]?names?|unnamed: 0(\.\d+)?|.*[_. -](id|barcode)|(cell|sample|row)id)$`)
	// These words could name a measurement, unless they come first.
	firstIDNames = setOf("cell sample name row idx gene obs")
	labelNames   = setOf("label labels class cluster clusters cell_type celltype target group batch leiden louvain seurat_clusters")
)

func isIDName(name string, first bool) bool {
	return idName.MatchString(name) || first && firstIDNames[strings.ToLower(name)]
}

// applyFlags gives their roles to the columns that the options name.
func (l *layout) applyFlags(opts Options) error {
	type request struct {
		flag  string
		role  role
		names []string
	}
	requests := []request{{"--labels", asLabel, opts.LabelColumns}, {"--drop", dropped, opts.Drop}}
	if opts.Transpose {
		requests = requests[1:] // labels are lines
	}
	if opts.IDColumn != "" {
		requests = append(requests, request{"--id-column", asID, []string{opts.IDColumn}})
	}
	for _, r := range requests {
		for _, want := range r.names {
			found := matchName(l.names, want)
			if found == nil && (r.role != dropped || !opts.Transpose) {
				return unknownName(l.file, r.flag, want, l.names)
			}
			if len(found) > 1 && r.role == asID {
				return invalid.Errorf("%s has %d columns named %q; give the one for --id-column a name of its own", l.file, len(found), want)
			}
			for _, j := range found {
				if l.roles[j] != undecided && l.roles[j] != r.role {
					return invalid.Errorf("%s column %s is named by %s and by another flag; give it to only one of --id-column, --labels and --drop", l.file, quote(l.names[j]), r.flag)
				}
				l.roles[j] = r.role
			}
		}
	}
	return nil
}

// decideRoles gives a role to each remaining column, from its name and its sampled cells.
func (l *layout) decideRoles(t *Table, profileFor func(column int) profile, transposed bool) {
	hasIDs := slices.Contains(l.roles, asID)
	for j, name := range l.names {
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
			if labelNames[strings.ToLower(name)] && !transposed {
				t.notef("column %s holds numbers and is used as a feature; --labels %s makes it a label", quote(name), name)
			}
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
	if t.Columns = len(l.features); l.hasHeader {
		for _, j := range l.features {
			t.Features = append(t.Features, l.names[j])
		}
	}
	idColumn = slices.Index(l.roles, asID)
	if idColumn >= 0 && !l.unnamed[idColumn] && l.names[idColumn] != "Unnamed: 0" {
		t.IDName = l.names[idColumn]
	}
	return idColumn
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
