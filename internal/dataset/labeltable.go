package dataset

import (
	"slices"

	"github.com/sneq/sneq/internal/invalid"
)

// labelDelimiter returns the delimiter that splits nearly every line alike, and into how many
// columns. Width 1 means that the file is one label a line.
func labelDelimiter(path string, head []byte) (delimiter rune, width int) {
	for _, delimiter := range []rune{'\t', ';', ','} {
		records := newSample(path, head, delimiter).records
		length, width := usualLength(records), 0
		rows := slices.DeleteFunc(slices.Clone(records), func(rec record) bool { return len(rec.cells) != length })
		for _, rec := range rows {
			width = max(width, rec.filled())
		}
		// Ids differ from line to line, as the halves of "T cell, naive" do not.
		for j := range width {
			if width > 1 && 3*len(rows) >= 2*len(records) && !profileOf(columnOf(rows, j)).isCategory() {
				return delimiter, width
			}
		}
	}
	return 0, 1
}

// fromTable reads a file of ids and labels.
func (f labelFile) fromTable(records []record, width int, ids []string) (Label, error) {
	rowOf := make(map[string]int, len(ids))
	for i, id := range ids {
		rowOf[id] = i
	}
	idColumn, most := 0, 0
	for j := range width {
		matched := map[int]bool{}
		for _, rec := range records {
			if i, ok := rowOf[rec.cell(j)]; ok {
				matched[i] = true
			}
		}
		if len(matched) > most {
			idColumn, most = j, len(matched)
		}
	}
	// The header is the last line above the ids; R leaves out the name of its first column.
	first := slices.IndexFunc(records, func(rec record) bool { _, ok := rowOf[rec.cell(idColumn)]; return ok })
	header := records[0]
	if i := slices.IndexFunc(records[:max(first, 0)], func(rec record) bool { return rec.filled() == width }); i >= 0 && header.filled() < width-1 {
		header = records[i]
	}
	if len(header.cells) == width-1 {
		header.cells = append([]string{""}, header.cells...)
		records[0] = header
	}
	labelColumn := 1 - idColumn
	if width == 3 && idColumn > 0 && header.cell(0) == "" {
		labelColumn = 3 - idColumn // the first column is pandas' index
	} else if width != 2 {
		return Label{}, invalid.Errorf("%s has %d columns (%s); keep only the id and one label", f.path, width, quoteList(header.cells, 10))
	}
	values := make([]string, len(records))
	for i, rec := range records {
		if rec.filled() > width {
			return Label{}, invalid.Errorf("%s line %d has %d cells, but the others have %d; quote any label that holds the delimiter", f.path, rec.line, len(rec.cells), width)
		}
		values[i] = tidyText(rec.cell(labelColumn))
	}
	if ids == nil {
		return f.inOrder(values)
	}
	name := f.defaultName()
	if first > 0 {
		if heading := tidyText(header.cell(labelColumn)); heading != "" && !slices.Contains(values[first:], heading) {
			name = heading
		}
		records, values = records[first:], values[first:]
	}
	return f.byID(name, records, idColumn, values, ids)
}

// byID looks up the table's ids among the records, which may cover more.
func (f labelFile) byID(name string, records []record, idColumn int, values, ids []string) (Label, error) {
	if slices.Equal(columnOf(records, idColumn), ids) {
		return NewLabel(name, values), nil // in the table's order, even a repeated id is clear
	}
	recordOf := make(map[string]int, len(records))
	for i, rec := range records {
		id := rec.cell(idColumn)
		if earlier, ok := recordOf[id]; ok && values[earlier] != values[i] {
			return Label{}, invalid.Errorf("%s lines %d and %d give id %s different labels; keep one, or list the rows in the table's order", f.path, records[earlier].line, rec.line, quote(id))
		}
		recordOf[id] = i
	}
	b := newLabelBuilder(name)
	for row, id := range ids {
		i, ok := recordOf[id]
		if !ok {
			return Label{}, invalid.Errorf("%s has no label for id %s (row %d of the table); its ids are like %s; add it, or give one label a line without ids", f.path, quote(id), row+1, quote(records[len(records)-1].cell(idColumn)))
		}
		b.add(values[i])
	}
	return b.Label, nil
}
