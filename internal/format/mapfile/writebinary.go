package mapfile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/ipc"
	"github.com/apache/arrow/go/v15/arrow/memory"

	"github.com/sneq/sneq/internal/format/dataset"
	"github.com/sneq/sneq/internal/format/numpy"
)

const writeBatchRows = 1 << 16

// writeNPY writes its own header, since npyio cannot give a flat []float32 two dimensions.
func writeNPY(w io.Writer, m dataset.Map) error {
	const preamble, headerLength = numpy.Magic + "\x01\x00", 118 // the values start at byte 128
	if m.Images != nil {
		m.Dims, m.Y = len(m.Images)/m.Rows(), m.Images
	}
	dict := fmt.Sprintf("{'descr': '<f4', 'fortran_order': False, 'shape': (%d, %d), }", m.Rows(), m.Dims)
	header := fmt.Appendf(binary.LittleEndian.AppendUint16([]byte(preamble), headerLength), "%-*s\n", headerLength-1, dict)
	if _, err := w.Write(header); err != nil {
		return err
	}
	for values := range slices.Chunk(m.Y, writeBatchRows) {
		if err := binary.Write(w, binary.LittleEndian, values); err != nil {
			return err
		}
	}
	return nil
}

// labelType becomes a categorical in pandas and a factor in R.
var labelType = &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int32, ValueType: arrow.BinaryTypes.String}

// arrowSchema also returns the levels of each label.
func arrowSchema(m dataset.Map) (schema *arrow.Schema, levels []arrow.Array) {
	for _, l := range m.Labels {
		levels = append(levels, stringArray(l.Levels))
	}
	var fields []arrow.Field
	names := mapColumnNames(m)
	for j, column := range arrowColumns(m, levels, 0, 0) {
		fields = append(fields, arrow.Field{Name: names[j], Type: column.DataType(), Nullable: column.DataType().ID() == arrow.FLOAT64})
	}
	return arrow.NewSchema(fields, nil), levels
}

func writeArrow(w io.Writer, m dataset.Map) error {
	schema, levels := arrowSchema(m)
	out, err := ipc.NewFileWriter(&positionWriter{w: w}, ipc.WithSchema(schema))
	if err != nil {
		return err
	}
	for from := 0; from < m.Rows(); from += writeBatchRows {
		to := min(from+writeBatchRows, m.Rows())
		if err := out.Write(array.NewRecord(schema, arrowColumns(m, levels, from, to), int64(to-from))); err != nil {
			return err
		}
	}
	return out.Close()
}

// arrowColumns builds a range of rows. The arrays are in Go's heap, so they need no release.
func arrowColumns(m dataset.Map, levels []arrow.Array, from, to int) []arrow.Array {
	var columns []arrow.Array
	if m.IDs != nil {
		columns = append(columns, stringArray(m.IDs[from:to]))
	}
	for d := range m.Dims {
		b := array.NewFloat32Builder(memory.NewGoAllocator())
		for i := from; i < to; i++ {
			b.Append(m.Y[i*m.Dims+d])
		}
		columns = append(columns, b.NewArray())
	}
	for k, l := range m.Labels {
		if l.Numeric {
			columns = append(columns, measurementArray(l.Levels, l.Codes[from:to]))
			continue
		}
		b := array.NewInt32Builder(memory.NewGoAllocator())
		b.AppendValues(l.Codes[from:to], nil)
		columns = append(columns, array.NewDictionaryArray(labelType, b.NewArray(), levels[k]))
	}
	return columns
}

func measurementArray(levels []string, codes []int32) arrow.Array {
	b := array.NewFloat64Builder(memory.NewGoAllocator())
	for _, code := range codes {
		if v, err := strconv.ParseFloat(levels[code], 64); err == nil {
			b.Append(v)
		} else {
			b.AppendNull()
		}
	}
	return b.NewArray()
}

func stringArray(values []string) arrow.Array {
	b := array.NewStringBuilder(memory.NewGoAllocator())
	for _, v := range values {
		b.Append(validUTF8(v))
	}
	return b.NewArray()
}

func validUTF8(s string) string { return strings.ToValidUTF8(s, "\ufffd") }

// positionWriter lets Arrow write to a pipe: its file writer seeks only to learn the position.
type positionWriter struct {
	w        io.Writer
	position int64
}

func (p *positionWriter) Write(b []byte) (int, error) {
	n, err := p.w.Write(b)
	p.position += int64(n)
	return n, err
}

func (p *positionWriter) Seek(offset int64, whence int) (int64, error) {
	if offset != 0 || whence != io.SeekCurrent {
		return 0, errors.ErrUnsupported
	}
	return p.position, nil
}
