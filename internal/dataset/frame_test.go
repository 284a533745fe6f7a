package dataset

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/ipc"
	"github.com/apache/arrow/go/v15/arrow/memory"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
)

// recordOf takes rows as JSON, columns as NAME:TYPE, and perhaps pandas' metadata.
func recordOf(t testing.TB, rows, columns string, pandas ...string) arrow.Record {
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
	record, _, err := array.RecordFromJSON(memory.DefaultAllocator, arrow.NewSchema(fields, &metadata), strings.NewReader(rows), array.WithUseNumber())
	must(t, err)
	return record
}

// inBatches writes two rows at a time.
func inBatches(t testing.TB, record arrow.Record, w interface {
	io.Closer
	Write(arrow.Record) error
}) {
	for from := int64(0); from < record.NumRows(); from += 2 {
		must(t, w.Write(record.NewSlice(from, min(from+2, record.NumRows()))))
	}
	must(t, w.Close())
}

func arrowFile(t testing.TB, record arrow.Record) string {
	file, err := os.CreateTemp(t.TempDir(), "")
	must(t, err)
	w, err := ipc.NewFileWriter(file, ipc.WithSchema(record.Schema()))
	must(t, err)
	inBatches(t, record, w)
	must(t, file.Close())
	content, err := os.ReadFile(file.Name())
	must(t, err)
	return string(content)
}

func arrowStream(t testing.TB, record arrow.Record) string {
	var b bytes.Buffer
	inBatches(t, record, ipc.NewWriter(&b, ipc.WithSchema(record.Schema()), ipc.WithLZ4()))
	return b.String()
}

func parquetFile[T any](t testing.TB, rows []T, options ...parquet.WriterOption) string {
	var b bytes.Buffer
	must(t, parquet.Write(&b, rows, append(options, parquet.MaxRowsPerRowGroup(2))...))
	return b.String()
}

type vectorRow struct {
	V []float64 `parquet:"v,list"`
}

var countsRows = []struct {
	A int64   `parquet:"a,delta"`
	B float32 `parquet:"b,dict"`
	C float64 `parquet:"c,split"`
	D uint32  `parquet:"d"`
}{{1, 0, 2, 0}, {}, {0, 3, 4, 50}}

func summary(table *Table, rows [][]float64) string {
	var labels []string
	for _, l := range table.Labels {
		labels = append(labels, l.Name+"="+spell(l))
	}
	return fmt.Sprint(table.IDs, table.Features, labels, rows)
}

func TestTypedColumnsHaveTheRolesOfText(t *testing.T) {
	const text = "kind,cell_id,a,ok,n\nT,9007199254740993,1.5,True,1\n,8,2.5,False,2\nT,7,3.5,True,1\n,6,4,True,1\n"
	record := recordOf(t, `[{"kind":"T","cell_id":9007199254740993,"a":1.5,"ok":true,"n":1}, {"cell_id":8,"a":2.5,"ok":false,"n":2},
		{"kind":"T","cell_id":7,"a":3.5,"ok":true,"n":1}, {"cell_id":6,"a":4,"ok":true,"n":1}]`, "kind:category cell_id:i8 a:f4 ok:bool n:u4")
	rows := []struct {
		Kind string  `parquet:"kind,optional"`
		ID   int64   `parquet:"cell_id"`
		A    float32 `parquet:"a"`
		OK   bool    `parquet:"ok"`
		N    uint32  `parquet:"n"`
	}{{"T", 1<<53 + 1, 1.5, true, 1}, {"", 8, 2.5, false, 2}, {"T", 7, 3.5, true, 1}, {"", 6, 4, true, 1}}
	for _, opts := range []Options{{}, {LabelColumns: []string{"N"}}, {IDColumn: "n"}, {Drop: []string{"kind", "a"}}, {LabelColumns: []string{"a"}}} {
		table, values, err := readString("t.csv", text, opts)
		must(t, err)
		for name, content := range map[string]string{"t.arrow": arrowFile(t, record), "t.parquet": parquetFile(t, rows)} {
			got, gotValues, err := readString(name, content, opts)
			must(t, err)
			equal(t, fmt.Sprint(name, opts), summary(got, gotValues), summary(table, values))
		}
	}
}

func TestRolesOnlyTypesHave(t *testing.T) {
	const rows = `[{"a":1,"k":"0","v":[1,2],"w":[5],"__index_level_0__":7}, {"a":2,"k":"0","v":[3,4],"w":[6],"__index_level_0__":3}]`
	for _, c := range []struct {
		columns, pandas string
		opts            Options
		want            string
	}{
		{"a:f8 k:text z:null", "", Options{}, "[] [a] [k=0|0] [[1] [2]]"},
		{"a:f8 __index_level_0__:i8", `{"index_columns":["__index_level_0__"]}`, Options{}, "[7 3] [a] [] [[1] [2]]"},
		{"a:f8 k:text __index_level_0__:i8", `{"index_columns":["__index_level_0__"]}`, Options{IDColumn: "k"}, "[0 0] [a] [] [[1] [2]]"},
		{"a:f8", `{"index_columns":[{"kind":"range","name":null,"start":0,"stop":2,"step":1}]}`, Options{}, "[] [a] [] [[1] [2]]"},
		{"a:f8", `{"index_columns":[{"kind":"range","name":null,"start":4,"stop":8,"step":2}]}`, Options{}, "[4 6] [a] [] [[1] [2]]"},
		{"a:d256", "", Options{}, "[] [a] [] [[1] [2]]"},
		{"a:i8 v:list", "", Options{}, "[] [] [a=1|2] [[1 2] [3 4]]"},
		{"a:i8 v:list", "", Options{Drop: []string{"v"}}, "[] [a] [] [[1] [2]]"},
		{"v:list w:list", "", Options{Use: "w"}, "[] [] [] [[5] [6]]"},
	} {
		table, values, err := readString("t.arrow", arrowFile(t, recordOf(t, rows, c.columns, c.pandas)), c.opts)
		must(t, err)
		equal(t, c.columns, summary(table, values), c.want)
	}
}

func TestFrameRefusals(t *testing.T) {
	for says, content := range map[string]string{
		`row 3 (counting from 1), column "a": a value is missing`:  arrowFile(t, recordOf(t, `[{"a":1},{"a":2},{}]`, "a:i8")),
		`row 3 (counting from 1), column "v": a value is infinite`: parquetFile(t, []vectorRow{{counts[0]}, {counts[1]}, {[]float64{1, 2, 3, math.Inf(1)}}}),
		"the vector has 1 values, and the first has 4":             parquetFile(t, []vectorRow{{counts[0]}, {[]float64{1}}}),
		"choose one with --use":                                    arrowFile(t, recordOf(t, `[{}]`, "v:list w:list")),
		"no column of numbers":                                     arrowFile(t, recordOf(t, `[{"a":"1"}]`, "a:text")),
	} {
		_, _, err := readString("t", content, Options{})
		refused(t, err, says)
	}
}

// In pages of version 2, the size in the header counts levels that are not compressed.
func TestParquetCodecs(t *testing.T) {
	for _, codec := range []compress.Codec{&parquet.Snappy, &parquet.Gzip, &parquet.Brotli, &parquet.Zstd, &parquet.Lz4Raw} {
		for version := 1; version <= 2; version++ {
			long := make([]float64, 3000)
			long[2999] = 1
			_, rows, err := readString("t.parquet", parquetFile(t, []vectorRow{{long}}, parquet.Compression(codec), parquet.DataPageVersion(version)), Options{})
			must(t, err)
			equal(t, codec.String(), rows, [][]float64{long})
		}
	}
}
