package mapfile

import (
	"encoding/csv"
	"io"
	"strconv"

	"github.com/sneq/sneq/internal/format/dataset"
)

func writeDelimited(w io.Writer, m dataset.Map, delimiter rune) error {
	out := csv.NewWriter(w)
	out.Comma = delimiter
	cells := mapColumnNames(m)
	for j, name := range cells {
		cells[j] = dataset.Inert(name)
	}
	if err := out.Write(cells); err != nil {
		return err
	}
	for i := range m.Rows() {
		cells = cells[:0]
		if m.IDs != nil {
			cells = append(cells, dataset.Inert(m.IDs[i]))
		}
		for _, v := range m.Y[i*m.Dims : (i+1)*m.Dims] {
			cells = append(cells, strconv.FormatFloat(float64(v), 'g', -1, 32))
		}
		for _, l := range m.Labels {
			cells = append(cells, dataset.Inert(l.Levels[l.Codes[i]]))
		}
		if err := out.Write(cells); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}
