package formattest

import (
	"bytes"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/ipc"
	"github.com/apache/arrow/go/v15/arrow/memory"
	"github.com/parquet-go/parquet-go"
)

// RecordOf takes rows as JSON, columns as NAME:TYPE, and perhaps pandas' metadata.
func RecordOf(t testing.TB, rows, columns string, pandas ...string) arrow.Record {
	p := arrow.PrimitiveTypes
	types := map[string]arrow.DataType{
		"i8": p.Int64, "u4": p.Uint32, "f4": p.Float32, "f8": p.Float64, "text": arrow.BinaryTypes.String,
		"category": &arrow.DictionaryType{IndexType: p.Int32, ValueType: arrow.BinaryTypes.String},
		"bool":     arrow.FixedWidthTypes.Boolean, "list": arrow.ListOf(p.Float32), "null": arrow.Null,
		"d256": &arrow.Decimal256Type{Precision: 5, Scale: 2},
	}
	var fields []arrow.Field
	for column := range strings.FieldsSeq(columns) {
		name, kind, _ := strings.Cut(column, ":")
		fields = append(fields, arrow.Field{Name: name, Type: types[kind], Nullable: true})
	}
	metadata := arrow.MetadataFrom(map[string]string{"pandas": strings.Join(pandas, "")})
	record, _, err := array.RecordFromJSON(memory.DefaultAllocator, arrow.NewSchema(fields, &metadata), strings.NewReader(rows),
		array.WithUseNumber())
	Must(t, err)
	return record
}

// inBatches writes two rows at a time.
func inBatches(t testing.TB, record arrow.Record, w interface {
	io.Closer
	Write(arrow.Record) error
}) {
	for from := int64(0); from < record.NumRows(); from += 2 {
		Must(t, w.Write(record.NewSlice(from, min(from+2, record.NumRows()))))
	}
	Must(t, w.Close())
}

// ArrowFile returns a record as an IPC file.
func ArrowFile(t testing.TB, record arrow.Record) string {
	file, err := os.CreateTemp(t.TempDir(), "")
	Must(t, err)
	w, err := ipc.NewFileWriter(file, ipc.WithSchema(record.Schema()))
	Must(t, err)
	inBatches(t, record, w)
	Must(t, file.Close())
	content, err := os.ReadFile(file.Name())
	Must(t, err)
	return string(content)
}

func arrowStream(t testing.TB, record arrow.Record) string {
	var b bytes.Buffer
	inBatches(t, record, ipc.NewWriter(&b, ipc.WithSchema(record.Schema()), ipc.WithLZ4()))
	return b.String()
}

// ParquetFile writes two rows to a group.
func ParquetFile[T any](t testing.TB, rows []T, options ...parquet.WriterOption) string {
	var b bytes.Buffer
	Must(t, parquet.Write(&b, rows, append(options, parquet.MaxRowsPerRowGroup(2))...))
	return b.String()
}

// A VectorRow is a Parquet row with its features in a list.
type VectorRow struct {
	V []float64 `parquet:"v,list"`
}

// CountsRows is Counts for Parquet, with another encoding in each column.
var CountsRows = []struct {
	A int64   `parquet:"a,delta"`
	B float32 `parquet:"b,dict"`
	C float64 `parquet:"c,split"`
	D uint32  `parquet:"d"`
}{{1, 0, 2, 0}, {}, {0, 3, 4, 50}}

// SchemaMessage returns an Arrow stream with no rows.
func SchemaMessage(t *testing.T, schema *arrow.Schema) []byte {
	var b bytes.Buffer
	Must(t, ipc.NewWriter(&b, ipc.WithSchema(schema)).Close())
	return b.Bytes()
}
