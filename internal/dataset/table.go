package dataset

import (
	"fmt"
	"math"
	"strings"

	"github.com/sneq/sneq/internal/invalid"
	"github.com/sneq/sneq/internal/numeric/survey"
)

// The limits of every format.
const (
	maxRows      = math.MaxInt32 // row ids are 32-bit
	maxColumns   = 1 << 20
	maxLineCells = 1 << 22 // above maxColumns, because a transposed file has a cell for each row
	maxLineBytes = 64 << 20
	maxExpansion = 1024 // of a compressed batch or page, past its first few megabytes
)

// Table describes what Read found.
type Table struct {
	Rows     int64
	Features []string // nil when the file names none
	Aliases  []string // nil, or each feature's other name or "": a gene's id beside its symbol, or the reverse
	Columns  int      // the length of each row
	Matrix   string   // which of an .h5ad file's was read
	Annotations
	// SingleCell is set for a matrix of cells and genes, going by its format or by its names and values.
	SingleCell bool
	// Columnar is set if the format is one whose columns may hold anything, such as CSV, rather than a matrix.
	Columnar bool
	// Droplets is set if the rows look like all of a run's barcodes, and no option says which to keep.
	Droplets *survey.Droplets
	// Unlike says how the values of two joined inputs differ, if they seem to have been prepared in different ways.
	Unlike string
	Notes  []string // the automatic choices, one short sentence each
}

func (t *Table) notef(format string, args ...any) {
	t.Notes = append(t.Notes, fmt.Sprintf(format, args...))
}

// Annotations are what a table says about its rows besides their numbers.
type Annotations struct {
	IDName string   // empty when the id column has no name
	IDs    []string // nil when the input has none
	Labels []Label
	// Kept is nil unless rows were filtered. It then has each row's number, from 0, among the rows read, of which FilteredOut are gone.
	Kept        []int32
	FilteredOut int64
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
	b := newLabelBuilder(name)
	for _, v := range values {
		b.add(v)
	}
	return b.Label
}

type labelBuilder struct {
	Label
	codeOf map[string]int32
}

func newLabelBuilder(name string) *labelBuilder {
	return &labelBuilder{Label: Label{Name: name}, codeOf: map[string]int32{}}
}

func (b *labelBuilder) add(value string) {
	code, ok := b.codeOf[value]
	if !ok {
		value = strings.Clone(value) // a cell would keep its whole line alive
		code = int32(len(b.Levels))
		b.codeOf[value] = code
		b.Levels = append(b.Levels, value)
	}
	b.Codes = append(b.Codes, code)
}

// checkShape refuses a table that is past the limits.
func checkShape(name string, rows int64, columns int) error {
	if rows > maxRows {
		return invalid.Errorf("%s has %d rows, and the limit is %d; check that the file is sound, or take a sample of it", name, rows, maxRows)
	}
	if columns > maxColumns {
		return invalid.Errorf("%s has %d columns, and the limit is %d; keep fewer features, or check whether --transpose is right for it", name, columns, maxColumns)
	}
	return nil
}
