package dataset

import (
	"encoding/csv"
	"io"
	"strconv"
	"strings"

	"github.com/sneq/sneq/internal/element"
)

func writeDelimited(w io.Writer, m Map, delimiter rune) error {
	out := csv.NewWriter(w)
	out.Comma = delimiter
	cells := mapColumnNames(m)
	for j, name := range cells {
		cells[j] = Inert(name)
	}
	if err := out.Write(cells); err != nil {
		return err
	}
	for i := range m.rows() {
		cells = cells[:0]
		if m.IDs != nil {
			cells = append(cells, Inert(m.IDs[i]))
		}
		for _, v := range m.Y[i*m.Dims : (i+1)*m.Dims] {
			cells = append(cells, strconv.FormatFloat(float64(v), 'g', -1, 32))
		}
		for _, l := range m.Labels {
			cells = append(cells, Inert(l.Levels[l.Codes[i]]))
		}
		if err := out.Write(cells); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}

// Inert puts an apostrophe before text that a spreadsheet would run as a formula.
func Inert(text string) string {
	start := strings.TrimLeft(text, " \t\r\n")
	if len(start) < 2 || !strings.Contains("=+-@", start[:1]) {
		return text
	}
	v, err := strconv.ParseFloat(strings.TrimRight(start, " "), 64)
	if err == nil && element.IsFinite(v) && !strings.Contains(start, "_") {
		return text // a number with a sign
	}
	return "'" + text
}
