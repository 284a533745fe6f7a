package dataset

import "strings"

// At returns the label of some of the rows.
func (l Label) At(rows []int32) Label {
	b := NewLabelBuilder(l.Name)
	b.Numeric = l.Numeric
	for _, row := range rows {
		b.Add(l.Levels[l.Codes[row]])
	}
	return b.Label
}

// Label is a categorical column.
type Label struct {
	Name   string
	Levels []string // in order of first appearance
	Codes  []int32  // for each row, an index into Levels
	// Numeric is set if the levels are measurements: numbers, or empty where one is missing.
	Numeric bool
}

// NewLabel encodes one value a row.
func NewLabel(name string, values []string) Label {
	b := NewLabelBuilder(name)
	for _, v := range values {
		b.Add(v)
	}
	return b.Label
}

// A LabelBuilder encodes a label a row at a time.
type LabelBuilder struct {
	Label
	codeOf map[string]int32
}

// NewLabelBuilder starts a label with no rows.
func NewLabelBuilder(name string) *LabelBuilder {
	return &LabelBuilder{Label: Label{Name: name}, codeOf: map[string]int32{}}
}

// Add takes the next row's value.
func (b *LabelBuilder) Add(value string) {
	code, ok := b.codeOf[value]
	if !ok {
		value = strings.Clone(value) // a cell would keep its whole line alive
		code = int32(len(b.Levels))
		b.codeOf[value] = code
		b.Levels = append(b.Levels, value)
	}
	b.Codes = append(b.Codes, code)
}
