package mapfile

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/sneq/sneq/internal/format"
	"github.com/sneq/sneq/internal/format/dataset"
	"github.com/sneq/sneq/internal/format/internal/element"
	"github.com/sneq/sneq/internal/format/internal/naming"
	"github.com/sneq/sneq/internal/format/internal/textscan"
	"github.com/sneq/sneq/internal/invalid"
)

// manyIntegers is the number of distinct integers above which a label of a text map is a measurement.
const manyIntegers = 100

// openTextMap returns the names in the header, and a reader of the rows.
func openTextMap(src *format.Source) (names []string, rows *textscan.Reader, err error) {
	in, err := src.Stream()
	if err != nil {
		return nil, nil, err
	}
	head, rest, err := textscan.ReadHead(in)
	if err != nil {
		return nil, nil, err
	}
	delimiter := ','
	for _, d := range ";\t," {
		header, _ := textscan.NewReader(src.Name, bytes.NewReader(head), d, 0).Next()
		if len(header.Cells) > 1 && slices.Contains(header.Cells, "tsne1") {
			delimiter = d
		}
	}
	rows = textscan.NewReader(src.Name, io.MultiReader(bytes.NewReader(head), rest), delimiter, 0)
	header, err := rows.Next()
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, nil, err
	}
	for _, cell := range header.Cells {
		names = append(names, fromInert(cell))
	}
	rows.CSV.ReuseRecord = true
	return names, rows, nil
}

func readTextMap(src *format.Source) (m foundMap, err error) {
	names, rows, err := openTextMap(src)
	if err != nil {
		return m, err
	}
	c, err := findMapColumns(src.Name, names)
	if err != nil {
		return m, err
	}
	m.Dims, m.rearranged = len(c.axes), c.rearranged()
	if c.id >= 0 {
		m.IDName = names[c.id]
	}
	var labels []*dataset.LabelBuilder
	for _, j := range c.labels {
		labels = append(labels, dataset.NewLabelBuilder(names[j]))
	}
	for {
		rec, err := rows.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return m, err
		}
		if len(rec.Cells) != len(names) {
			return m, invalid.Errorf("%s line %d has %d cells, but the header has %d; complete or remove the line",
				src.Name, rec.Line, len(rec.Cells), len(names))
		}
		for _, j := range c.axes {
			v, err := strconv.ParseFloat(strings.Replace(rec.Cell(j), ",", ".", 1), 32)
			if err != nil || !element.IsFinite(v) {
				return m, invalid.Errorf("%s line %d, column %s: %s is not a coordinate; fix it or remove the line",
					src.Name, rec.Line, names[j], naming.Quote(rec.Cells[j]))
			}
			m.Y = append(m.Y, float32(v))
		}
		if c.id >= 0 {
			m.IDs = append(m.IDs, strings.Clone(fromInert(rec.Cells[c.id])))
		}
		for i, j := range c.labels {
			labels[i].Add(fromInert(rec.Cells[j]))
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
		if _, ok := (textscan.Notation{}).ParsePlain(level); !ok && level != "" {
			return false
		}
		fractions = fractions || level != "" && !textscan.IsInteger(level)
	}
	return fractions || len(levels) > manyIntegers
}

// fromInert undoes Inert.
func fromInert(cell string) string {
	if text, ok := strings.CutPrefix(cell, "'"); ok && dataset.Inert(text) == cell {
		return text
	}
	return cell
}
