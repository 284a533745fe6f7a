package labelfile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sneq/sneq/internal/format/dataset"
	"github.com/sneq/sneq/internal/format/internal/naming"
	"github.com/sneq/sneq/internal/format/internal/pick"
	"github.com/sneq/sneq/internal/format/internal/textscan"
	"github.com/sneq/sneq/internal/invalid"
)

// fromTable reads a file of ids and labels.
func (f labelFile) fromTable(records []textscan.Record, width int, ids []string) (Contents, error) {
	for _, rec := range records {
		if rec.Filled() > width {
			return Contents{}, invalid.Errorf("%s line %d has %d cells, but the others have %d; quote any label that holds the delimiter",
				f.path, rec.Line, len(rec.Cells), width)
		}
	}
	idColumn, first := findIDs(records, width, ids)
	// A title has fewer cells than the header, and R leaves out the name of the first column.
	at := max(0, slices.IndexFunc(records[:max(first, 0)], func(rec textscan.Record) bool { return rec.Filled() == width }))
	if len(records[at].Cells) == width-1 && first != 0 {
		records[at].Cells = append([]string{""}, records[at].Cells...)
	}
	if first < 0 && textscan.ProfileOf(textscan.ColumnOf(records, 0)).IsCategory() {
		idColumn = -1 // the file has no ids
	}
	columns := labelColumns(records[at], width, idColumn)
	if ids == nil || idColumn < 0 {
		return f.tableInOrder(records, columns)
	}
	var header textscan.Record
	if first > 0 {
		header = records[at]
		at++
	}
	return f.tableByID(header, records[at:], columns, idColumn, ids)
}

// labelColumns returns all but the ids and the index that pandas writes.
func labelColumns(header textscan.Record, width, idColumn int) []int {
	return slices.DeleteFunc(pick.All(width), func(j int) bool { return j == idColumn || j == 0 && width > 2 && header.Cell(0) == "" })
}

func tidyColumn(records []textscan.Record, j int) []string {
	values := textscan.ColumnOf(records, j)
	for i, value := range values {
		values[i] = naming.Tidy(value)
	}
	return values
}

// tableInOrder takes a record for each row. Several labels need a header.
func (f labelFile) tableInOrder(records []textscan.Record, columns []int) (Contents, error) {
	if len(columns) == 1 {
		return oneLabel(f.inOrder(tidyColumn(records, columns[0])))
	}
	if len(records) != f.rows+1 {
		return Contents{}, invalid.Errorf("%s has %d lines under its first, but the table has %d rows, "+
			"and there are no ids to match them by; give a header and then a line for each row", f.path, len(records)-1, f.rows)
	}
	var labels []dataset.Label
	for _, j := range columns {
		values := tidyColumn(records, j)
		labels = append(labels, dataset.NewLabel(f.nameOf(values[0], values[1:], j, columns), values[1:]))
	}
	return f.choose(labels), nil
}

// nameOf names a column by its heading, unless that is really one of its values.
func (f labelFile) nameOf(heading string, values []string, j int, columns []int) string {
	switch {
	case heading != "" && !slices.Contains(values, heading):
		return heading
	case len(columns) == 1:
		return f.defaultName()
	}
	return fmt.Sprintf("%s_%d", f.defaultName(), j+1)
}

// colourRank is lowest for the label that is best to colour by: one that is named like a label, and that varies.
func colourRank(l dataset.Label) int {
	levels := len(l.Levels)
	if slices.Contains(l.Levels, "") {
		levels--
	}
	isNamed, varies := naming.Labels[strings.ToLower(l.Name)], levels > 1
	switch {
	case varies && isNamed:
		return 0
	case varies && !l.Numeric && 2*levels <= len(l.Codes):
		return 1
	case isNamed:
		return 2
	case varies && !l.Numeric:
		return 3
	case varies:
		return 4
	}
	return 5
}

// choose keeps all of a file's labels, and picks one to colour by.
func (f labelFile) choose(labels []dataset.Label) Contents {
	if len(labels) == 1 {
		return Contents{Labels: labels}
	}
	found := Contents{Labels: labels}
	for i := range labels {
		labels[i] = textscan.MarkMeasurements(labels[i], f.delimiter)
		if colourRank(labels[i]) < colourRank(labels[found.Chosen]) {
			found.Chosen = i
		}
	}
	found.Notes = []string{fmt.Sprintf("the %d columns of %s are kept as labels", len(labels), f.path)}
	return found
}

// findIDs returns the column with the most of the table's ids, and the first record that has one
// of them, or -1.
func findIDs(records []textscan.Record, width int, ids []string) (column, first int) {
	known := make(map[string]bool, len(ids))
	for _, id := range ids {
		known[id] = true
	}
	most := 0
	for j := range width {
		matched := map[string]bool{}
		for _, rec := range records {
			if cell := rec.Cell(j); known[cell] {
				matched[cell] = true
			}
		}
		if len(matched) > most {
			column, most = j, len(matched)
		}
	}
	return column, slices.IndexFunc(records, func(rec textscan.Record) bool { return known[rec.Cell(column)] })
}

// tableByID looks up the table's ids among the records, which may cover more or fewer.
func (f labelFile) tableByID(
	header textscan.Record, records []textscan.Record, columns []int, idColumn int, ids []string,
) (Contents, error) {
	places, missing, err := f.placesOf(records, columns, idColumn, ids)
	if err != nil {
		return Contents{}, err
	}
	var labels []dataset.Label
	for _, j := range columns {
		values := tidyColumn(records, j)
		b := dataset.NewLabelBuilder(f.nameOf(naming.Tidy(header.Cell(j)), values, j, columns))
		for _, place := range places {
			if place < 0 {
				b.Add("")
			} else {
				b.Add(values[place])
			}
		}
		labels = append(labels, b.Label)
	}
	found := f.choose(labels)
	if missing > 0 {
		found.Notes = append(found.Notes, fmt.Sprintf("rows that %s does not list get an empty label: %d of %d", f.path, missing, len(ids)))
	}
	return found, nil
}

// placesOf returns the record of each id, or -1, and how many have none.
func (f labelFile) placesOf(records []textscan.Record, columns []int, idColumn int, ids []string) (places []int, missing int, err error) {
	listed := textscan.ColumnOf(records, idColumn)
	if slices.Equal(listed, ids) {
		return pick.All(len(ids)), 0, nil // in the table's order, even a repeated id is clear
	}
	placeOf := make(map[string]int, len(records))
	for i, id := range listed {
		earlier, repeats := placeOf[id]
		differs := func(j int) bool { return naming.Tidy(records[earlier].Cell(j)) != naming.Tidy(records[i].Cell(j)) }
		if repeats && slices.ContainsFunc(columns, differs) {
			return nil, 0, invalid.Errorf("%s lines %d and %d give id %s different labels; keep one, or list the rows in the table's order",
				f.path, records[earlier].Line, records[i].Line, naming.Quote(id))
		}
		placeOf[id] = i
	}
	var absent []string
	used := make([]bool, len(listed))
	for _, id := range ids {
		place, ok := placeOf[id]
		if ok {
			used[place] = true
		} else {
			place, absent = -1, append(absent, id)
		}
		places = append(places, place)
	}
	spare := slices.DeleteFunc(listed, func(id string) bool { return used[placeOf[id]] })
	return places, len(absent), f.checkOverlap(len(ids)-len(absent), absent, spare)
}

// checkOverlap takes the table's ids that the file lacks, and the reverse. Where there are both, the ids that match
// may do so by chance: samples share some barcodes, and numbers may count from 0 in one file and from 1 in the other.
func (f labelFile) checkOverlap(matched int, absent, spare []string) error {
	if len(absent) == 0 || len(spare) == 0 {
		return nil
	}
	areNumbers := slices.ContainsFunc(absent, textscan.IsInteger) && slices.ContainsFunc(spare, textscan.IsInteger)
	if !areNumbers && matched > min(len(absent), len(spare)) {
		return nil
	}
	return invalid.Errorf("%s has no label for id %s, and lists %s, which the table lacks; ids that match: %d of %d; "+
		"write the ids as the table has them and leave out any others, or give one label a line without ids",
		f.path, naming.Quote(absent[0]), naming.Quote(spare[len(spare)-1]), matched, matched+len(absent))
}
