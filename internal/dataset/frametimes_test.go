package dataset

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/ipc"
	"github.com/apache/arrow/go/v15/arrow/memory"
	flatbuffers "github.com/google/flatbuffers/go"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	parquetformat "github.com/parquet-go/parquet-go/format"
)

func schemaMessage(t *testing.T, schema *arrow.Schema) []byte {
	var b bytes.Buffer
	must(t, ipc.NewWriter(&b, ipc.WithSchema(schema)).Close())
	return b.Bytes()
}

func TestDurationsAndPeriodsAreNoFeatures(t *testing.T) {
	schema := arrow.NewSchema([]arrow.Field{
		{Name: "a", Type: arrow.PrimitiveTypes.Int64},
		{Name: "wait", Type: arrow.FixedWidthTypes.Duration_ns},
		{Name: "month", Type: arrow.PrimitiveTypes.Int64, Metadata: arrow.MetadataFrom(map[string]string{"ARROW:extension:name": "pandas.period"})},
		{Name: "laps", Type: arrow.ListOf(arrow.FixedWidthTypes.Duration_s)},
		{Name: "clock", Type: arrow.FixedWidthTypes.Time64us},
	}, nil)
	record, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader(`[
		{"a":1,"wait":50,"month":600,"laps":[3],"clock":9}, {"a":2,"wait":70,"month":601,"laps":[4],"clock":8}]`))
	must(t, err)
	rows := []struct {
		A     int64   `parquet:"a"`
		Wait  int64   `parquet:"wait"`
		Month int64   `parquet:"month"`
		Laps  []int64 `parquet:"laps,list"`
		Clock int64   `parquet:"clock,time(microsecond)"`
	}{{1, 50, 600, []int64{3}, 9}, {2, 70, 601, []int64{4}, 8}}
	withSchema := func(message []byte, more ...parquet.WriterOption) string {
		return parquetFile(t, rows, append(more, parquet.KeyValueMetadata("ARROW:schema", base64.StdEncoding.EncodeToString(message)))...)
	}
	message := schemaMessage(t, schema)
	for _, c := range []struct {
		content string
		opts    Options
		want    string
	}{
		{arrowFile(t, record), Options{}, "[] [a] [] [[1] [2]]"},
		{withSchema(message), Options{}, "[] [a] [] [[1] [2]]"},
		{withSchema(message), Options{LabelColumns: []string{"month"}}, "[] [a] [month=600|601] [[1] [2]]"},
		{withSchema(message), Options{Keep: []string{"a,wait"}}, "[] [a wait] [] [[1 50] [2 70]]"},
		{withSchema(message, parquet.KeyValueMetadata("pandas", `{"index_columns":["month"]}`)), Options{}, "[600 601] [a] [] [[1] [2]]"},
		{withSchema(message[:20]), Options{Drop: []string{"laps"}}, "[] [a wait month] [] [[1 50 600] [2 70 601]]"},
	} {
		table, values, err := readString("t", c.content, c.opts)
		must(t, err)
		equal(t, "table", summary(table, values), c.want)
	}
}

func TestNewerArrowTypesAreNamed(t *testing.T) {
	for name, c := range map[string]struct {
		like        arrow.DataType
		place, bits int
	}{
		"Int128":    {arrow.PrimitiveTypes.Int64, 0, 128},
		"Decimal32": {&arrow.Decimal256Type{Precision: 5}, 2, 32},
		"Decimal64": {&arrow.Decimal256Type{Precision: 5}, 2, 64},
	} {
		message := schemaMessage(t, arrow.NewSchema([]arrow.Field{{Name: "dose", Type: c.like}}, nil))
		rootTable(message[8:]).child(2).eachTable(1, func(field flatTable) {
			kind := field.child(3)
			kind.MutateInt32(kind.Pos+flatbuffers.UOffsetT(kind.Offset(slot(c.place))), int32(c.bits))
		})
		_, _, err := readString("t.arrows", string(message), Options{})
		refused(t, err, `t.arrows column "dose" is of type `+name)
		equal(t, "called damaged", strings.Contains(err.Error(), "damaged"), false)
	}
}

func TestParquetPastItsWidestIsNamed(t *testing.T) {
	const columns = 65536
	facts := parquetformat.FileMetaData{Version: 1, Schema: []parquetformat.SchemaElement{{Name: "schema", NumChildren: thrift.New(int32(columns))}}}
	for j := range columns {
		facts.Schema = append(facts.Schema, parquetformat.SchemaElement{Name: fmt.Sprint("g", j), Type: thrift.New(parquetformat.Double)})
	}
	footer, err := thrift.Marshal(new(thrift.CompactProtocol), &facts)
	must(t, err)
	_, _, err = readString("t.parquet", "PAR1"+string(binary.LittleEndian.AppendUint32(footer, uint32(len(footer))))+"PAR1", Options{})
	refused(t, err, "has over 65535 columns, which is the limit for Parquet")
}

func TestTextThatIsNotUTF8StaysDistinct(t *testing.T) {
	// Two labels in cp1251, two in cp1252 and two in GBK.
	labels := []string{"\xd2", "\xc2", "caf\xe9", "caf\xe8", "\xb8\xce", "\xb7\xce"}
	const want = `\xD2|\xC2|caf\xE9|caf\xE8|\xB8\xCE|\xB7\xCE`
	type row struct {
		ID   string  `parquet:"id"`
		Kind string  `parquet:"kind"`
		A    float64 `parquet:"a"`
	}
	var rows []row
	text := "id,kind,a\n"
	for _, label := range labels {
		rows, text = append(rows, row{label, label, 1.5}), text+label+","+label+",1.5\n"
	}
	for name, content := range map[string]string{"t.csv": text, "marked.csv": "\ufeff" + text, "t.parquet": parquetFile(t, rows)} {
		table, _, err := readString(name, content, Options{})
		must(t, err)
		equal(t, name, []string{strings.Join(table.IDs, "|"), spell(table.Labels[0])}, []string{want, want})
	}
	table, _, err := readString("t.csv", "\xd2,\xc2\n1.5,2\n", Options{Drop: []string{"\xd2"}})
	must(t, err)
	equal(t, "features", table.Features, []string{`\xC2`})
}
