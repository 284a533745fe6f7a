package dataset

import (
	"bytes"
	"slices"
	"strings"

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
		if width < 2 || 3*len(rows) < 2*len(records) {
			continue
		}
		// "T cell, naive" is one label, unless what comes before the comma differs like an id.
		isProse := bytes.Contains(head, []byte{byte(delimiter), ' '}) && profileOf(columnOf(rows, 0)).isCategory()
		if !isProse || len(rows) == len(records) && !profileOf(columnOf(rows, 1)).isCategory() {
			return delimiter, width
		}
	}
	return 0, 1
}

// fromTable reads a file of ids and labels.
func (f labelFile) fromTable(records []record, width int, ids []string) (Label, error) {
	idColumn, first := findIDs(records, width, ids)
	// A title has fewer cells than the header, and R leaves out the name of the first column.
	at := max(0, slices.IndexFunc(records[:max(first, 0)], func(rec record) bool { return rec.filled() == width }))
	if len(records[at].cells) == width-1 && first != 0 {
		records[at].cells = append([]string{""}, records[at].cells...)
	}
	header := records[at]
	labelColumn, ok := findLabel(header, width, idColumn)
	byOrder := ids == nil
	if first < 0 && profileOf(columnOf(records, 0)).isCategory() {
		// The file has no ids, so its first column may be the label.
		labelColumn, ok = findLabel(header, width, -1)
		byOrder = true
	}
	if !ok {
		return Label{}, invalid.Errorf("%s has %d columns (%s), and it is not clear which holds the labels; keep only the id and one label", f.path, width, quoteList(header.cells, 10))
	}
	values := make([]string, len(records))
	for i, rec := range records {
		if rec.filled() > width {
			return Label{}, invalid.Errorf("%s line %d has %d cells, but the others have %d; quote any label that holds the delimiter", f.path, rec.line, len(rec.cells), width)
		}
		values[i] = tidyText(rec.cell(labelColumn))
	}
	if byOrder {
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

// findIDs returns the column with the most of the table's ids, and the first record that has one
// of them, or -1.
func findIDs(records []record, width int, ids []string) (column, first int) {
	known := make(map[string]bool, len(ids))
	for _, id := range ids {
		known[id] = true
	}
	most := 0
	for j := range width {
		matched := map[string]bool{}
		for _, rec := range records {
			if cell := rec.cell(j); known[cell] {
				matched[cell] = true
			}
		}
		if len(matched) > most {
			column, most = j, len(matched)
		}
	}
	return column, slices.IndexFunc(records, func(rec record) bool { return known[rec.cell(column)] })
}

// findLabel returns the one column beside the ids, or else the one that is named like a label.
func findLabel(header record, width, idColumn int) (column int, ok bool) {
	var others, named []int
	for j := range width {
		isIndex := j == 0 && width > 2 && header.cell(0) == "" // as pandas writes it
		if j == idColumn || isIndex {
			continue
		}
		others = append(others, j)
		if labelNames[strings.ToLower(header.cell(j))] {
			named = append(named, j)
		}
	}
	if len(others) > 1 {
		others = named
	}
	if len(others) != 1 {
		return 0, false
	}
	return others[0], true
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
