package dataset

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// joinTables describes the tables' rows, one after another, with the shared features.
func joinTables(tables []*Table, sources, shared []string) *Table {
	joined := &Table{Features: shared, Columns: len(shared)}
	origin := Label{Name: sourceLabel}
	for i, t := range tables {
		if t.Rows == 0 {
			joined.notef("input %s has no rows", quote(sources[i]))
			continue
		}
		joined.Rows += t.Rows
		joined.Matrix = cmp.Or(joined.Matrix, t.Matrix)
		origin.Codes = append(origin.Codes, slices.Repeat([]int32{int32(len(origin.Levels))}, int(t.Rows))...)
		origin.Levels = append(origin.Levels, sources[i])
	}
	gatherNotes(joined, tables, sources)
	joinIDs(joined, tables, sources)
	joined.Labels = joinLabels(tables)
	for i, l := range joined.Labels {
		if strings.EqualFold(l.Name, sourceLabel) {
			joined.Labels[i].Name = "original_" + l.Name
			joined.notef("the inputs' own label %s is renamed %s", quote(l.Name), quote(joined.Labels[i].Name))
		}
	}
	joined.Labels = append(joined.Labels, origin)
	joined.notef("%d inputs are joined, with %s as the label %q", len(origin.Levels), quoteList(origin.Levels, 5), sourceLabel)
	joined.notef("the %d features that every input has are kept: %s", len(shared), quoteList(shared, 5))
	return joined
}

// gatherNotes gives each note once, and says whose it is unless it is everyone's.
func gatherNotes(t *Table, tables []*Table, sources []string) {
	var notes []string
	owners := map[string][]string{}
	for i, table := range tables {
		for _, note := range table.Notes {
			if owners[note] == nil {
				notes = append(notes, note)
			}
			owners[note] = append(owners[note], sources[i])
		}
	}
	for _, note := range notes {
		if len(owners[note]) < len(tables) {
			note = fmt.Sprintf("in %s, %s", quoteList(owners[note], 3), note)
		}
		t.Notes = append(t.Notes, note)
	}
}

// joinIDs keeps the ids as they are if every input has some and no two share one.
func joinIDs(t *Table, tables []*Table, sources []string) {
	first := slices.IndexFunc(tables, func(table *Table) bool { return table.IDs != nil })
	if first < 0 {
		return
	}
	t.IDName = tables[first].IDName
	owner, clash := map[string]int{}, false
	for i, table := range tables {
		clash = clash || int64(len(table.IDs)) != table.Rows
		for k := 0; k < len(table.IDs) && !clash; k++ {
			earlier, seen := owner[table.IDs[k]]
			owner[table.IDs[k]], clash = i, seen && earlier != i
		}
	}
	if clash {
		t.notef("ids, or row numbers where there are none, gain their source and a colon in front, to tell the inputs apart")
	}
	for i, table := range tables {
		for row := range table.Rows {
			switch {
			case !clash:
				t.IDs = append(t.IDs, table.IDs[row])
			case table.IDs != nil:
				t.IDs = append(t.IDs, sources[i]+":"+table.IDs[row])
			default:
				t.IDs = append(t.IDs, sources[i]+":"+strconv.FormatInt(row+1, 10))
			}
		}
	}
}

// joinLabels matches labels by name. One is empty in the rows of an input that lacks it.
func joinLabels(tables []*Table) (labels []Label) {
	var (
		builders []*labelBuilder
		rows     int
	)
	pad := func(b *labelBuilder) {
		for len(b.Codes) < rows {
			b.add("")
		}
	}
	for _, t := range tables {
		for _, l := range t.Labels {
			at := slices.IndexFunc(builders, func(b *labelBuilder) bool { return b.Name == l.Name && len(b.Codes) <= rows })
			if at < 0 {
				at, builders = len(builders), append(builders, newLabelBuilder(l.Name))
				builders[at].Numeric = true
			}
			b := builders[at]
			b.Numeric = b.Numeric && l.Numeric
			pad(b)
			for _, code := range l.Codes {
				b.add(l.Levels[code])
			}
		}
		rows += int(t.Rows)
	}
	for _, b := range builders {
		pad(b)
		labels = append(labels, b.Label)
	}
	return labels
}
