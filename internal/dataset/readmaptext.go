package dataset

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/sneq/sneq/internal/element"
	"github.com/sneq/sneq/internal/invalid"
)

// manyIntegers is the number of distinct integers above which a label of a text map is a measurement.
const manyIntegers = 100

// openTextMap returns the names in the header, and a reader of the rows.
func openTextMap(src *source) (names []string, rows *recordReader, err error) {
	in, err := src.stream()
	if err != nil {
		return nil, nil, err
	}
	head, rest, err := readHead(src.name, decodeText(in))
	if err != nil {
		return nil, nil, err
	}
	delimiter := ','
	for _, d := range ";\t," {
		header, _ := newRecordReader(src.name, bytes.NewReader(head), d, 0).next()
		if len(header.cells) > 1 && slices.Contains(header.cells, "tsne1") {
			delimiter = d
		}
	}
	rows = newRecordReader(src.name, io.MultiReader(bytes.NewReader(head), rest), delimiter, 0)
	header, err := rows.next()
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, nil, err
	}
	for _, cell := range header.cells {
		names = append(names, fromInert(cell))
	}
	rows.csv.ReuseRecord = true
	return names, rows, nil
}

func readTextMap(src *source) (m foundMap, err error) {
	names, rows, err := openTextMap(src)
	if err != nil {
		return m, err
	}
	c, err := findMapColumns(src.name, names)
	if err != nil {
		return m, err
	}
	m.Dims, m.rearranged = len(c.axes), c.rearranged()
	if c.id >= 0 {
		m.IDName = names[c.id]
	}
	var labels []*labelBuilder
	for _, j := range c.labels {
		labels = append(labels, newLabelBuilder(names[j]))
	}
	for {
		rec, err := rows.next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return m, err
		}
		if len(rec.cells) != len(names) {
			return m, invalid.Errorf("%s line %d has %d cells, but the header has %d; complete or remove the line", src.name, rec.line, len(rec.cells), len(names))
		}
		for _, j := range c.axes {
			v, err := strconv.ParseFloat(strings.Replace(rec.cell(j), ",", ".", 1), 32)
			if err != nil || !element.IsFinite(v) {
				return m, invalid.Errorf("%s line %d, column %s: %s is not a coordinate; fix it or remove the line", src.name, rec.line, names[j], quote(rec.cells[j]))
			}
			m.Y = append(m.Y, float32(v))
		}
		if c.id >= 0 {
			m.IDs = append(m.IDs, strings.Clone(fromInert(rec.cells[c.id])))
		}
		for i, j := range c.labels {
			labels[i].add(fromInert(rec.cells[j]))
		}
	}
	for _, b := range labels {
		b.Numeric = areMeasurements(b.Levels)
		m.Labels = append(m.Labels, b.Label)
	}
	return m, nil
}

func areMeasurements(levels []string) bool {
	fractions := false
	for _, level := range levels {
		if _, ok := (notation{}).parsePlain(level); !ok && level != "" {
			return false
		}
		fractions = fractions || level != "" && !isInteger(level)
	}
	return fractions || len(levels) > manyIntegers
}

// fromInert undoes Inert.
func fromInert(cell string) string {
	if text, ok := strings.CutPrefix(cell, "'"); ok && Inert(text) == cell {
		return text
	}
	return cell
}
