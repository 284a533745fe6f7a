package join

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sneq/sneq/internal/format/dataset"
	"github.com/sneq/sneq/internal/format/internal/naming"
)

// joinTables describes the tables' rows, one after another, with the shared features.
func joinTables(tables []*dataset.Table, sources, shared []string) *dataset.Table {
	joined := &dataset.Table{Features: shared, Columns: len(shared)}
	origin := dataset.Label{Name: dataset.SourceLabel}
	for i, t := range tables {
		if t.Rows == 0 {
			joined.Notef("input %s has no rows", naming.Quote(sources[i]))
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
		if strings.EqualFold(l.Name, dataset.SourceLabel) {
			joined.Labels[i].Name = "original_" + l.Name
			joined.Notef("the inputs' own label %s is renamed %s", naming.Quote(l.Name), naming.Quote(joined.Labels[i].Name))
		}
	}
	joined.Labels = append(joined.Labels, origin)
	joined.Notef("%d inputs are joined, with %s as the label %q",
		len(origin.Levels), naming.QuoteList(origin.Levels, 5), dataset.SourceLabel)
	joined.Notef("the %d features that every input has are kept: %s", len(shared), naming.QuoteList(shared, 5))
	return joined
}

// gatherNotes gives each note once, and says whose it is unless it is everyone's.
func gatherNotes(t *dataset.Table, tables []*dataset.Table, sources []string) {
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
			note = fmt.Sprintf("in %s, %s", naming.QuoteList(owners[note], 3), note)
		}
		t.Notes = append(t.Notes, note)
	}
}

// joinIDs keeps the ids as they are if every input has some and no two share one.
func joinIDs(t *dataset.Table, tables []*dataset.Table, sources []string) {
	first := slices.IndexFunc(tables, func(table *dataset.Table) bool { return table.IDs != nil })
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
		t.Notef("ids, or row numbers where there are none, gain their source and a colon in front, to tell the inputs apart")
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
func joinLabels(tables []*dataset.Table) (labels []dataset.Label) {
	var (
		builders []*dataset.LabelBuilder
		rows     int
	)
	pad := func(b *dataset.LabelBuilder) {
		for len(b.Codes) < rows {
			b.Add("")
		}
	}
	for _, t := range tables {
		for _, l := range t.Labels {
			at := slices.IndexFunc(builders, func(b *dataset.LabelBuilder) bool { return b.Name == l.Name && len(b.Codes) <= rows })
			if at < 0 {
				at, builders = len(builders), append(builders, dataset.NewLabelBuilder(l.Name))
				builders[at].Numeric = true
			}
			b := builders[at]
			b.Numeric = b.Numeric && l.Numeric
			pad(b)
			for _, code := range l.Codes {
				b.Add(l.Levels[code])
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
