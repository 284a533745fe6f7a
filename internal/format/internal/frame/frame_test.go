package frame_test

import (
	"encoding/base64"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/memory"
	"github.com/parquet-go/parquet-go"

	"github.com/sneq/sneq/internal/format/dataset"
	. "github.com/sneq/sneq/internal/format/internal/formattest"
)

func TestTypedColumnsHaveTheRolesOfText(t *testing.T) {
	const text = "kind,cell_id,a,ok,n\nT,9007199254740993,1.5,True,1\n,8,2.5,False,2\nT,7,3.5,True,1\n,6,4,True,1\n"
	record := RecordOf(t, `[{"kind":"T","cell_id":9007199254740993,"a":1.5,"ok":true,"n":1}, {"cell_id":8,"a":2.5,"ok":false,"n":2},
		{"kind":"T","cell_id":7,"a":3.5,"ok":true,"n":1},
			{"cell_id":6,"a":4,"ok":true,"n":1}]`, "kind:category cell_id:i8 a:f4 ok:bool n:u4")
	rows := []struct {
		Kind string  `parquet:"kind,optional"`
		ID   int64   `parquet:"cell_id"`
		A    float32 `parquet:"a"`
		OK   bool    `parquet:"ok"`
		N    uint32  `parquet:"n"`
	}{{"T", 1<<53 + 1, 1.5, true, 1}, {"", 8, 2.5, false, 2}, {"T", 7, 3.5, true, 1}, {"", 6, 4, true, 1}}
	for _, opts := range []dataset.Options{{}, {LabelColumns: []string{"N"}}, {IDColumn: "n"}, {Drop: []string{"kind", "a"}},
		{LabelColumns: []string{"a"}}} {
		table, values, err := ReadString("t.csv", text, opts)
		Must(t, err)
		for name, content := range map[string]string{"t.arrow": ArrowFile(t, record), "t.parquet": ParquetFile(t, rows)} {
			got, gotValues, err := ReadString(name, content, opts)
			Must(t, err)
			Equal(t, fmt.Sprint(name, opts), Summary(got, gotValues), Summary(table, values))
		}
	}
}

func TestRolesOnlyTypesHave(t *testing.T) {
	const rows = `[{"a":1,"k":"0","v":[1,2],"w":[5],"__index_level_0__":7}, {"a":2,"k":"0","v":[3,4],"w":[6],"__index_level_0__":3}]`
	for _, c := range []struct {
		columns, pandas string
		opts            dataset.Options
		want            string
	}{
		{"a:f8 k:text z:null", "", dataset.Options{}, "[] [a] [k=0|0] [[1] [2]]"},
		{"a:f8 __index_level_0__:i8", `{"index_columns":["__index_level_0__"]}`, dataset.Options{}, "[7 3] [a] [] [[1] [2]]"},
		{"a:f8 k:text __index_level_0__:i8", `{"index_columns":["__index_level_0__"]}`, dataset.Options{IDColumn: "k"},
			"[0 0] [a] [] [[1] [2]]"},
		{"a:f8", `{"index_columns":[{"kind":"range","name":null,"start":0,"stop":2,"step":1}]}`, dataset.Options{}, "[] [a] [] [[1] [2]]"},
		{"a:f8", `{"index_columns":[{"kind":"range","name":null,"start":4,"stop":8,"step":2}]}`, dataset.Options{},
			"[4 6] [a] [] [[1] [2]]"},
		{"a:d256", "", dataset.Options{}, "[] [a] [] [[1] [2]]"},
		{"a:i8 v:list", "", dataset.Options{}, "[] [] [a=1|2] [[1 2] [3 4]]"},
		{"a:i8 v:list", "", dataset.Options{Drop: []string{"v"}}, "[] [a] [] [[1] [2]]"},
		{"v:list w:list", "", dataset.Options{Use: "w"}, "[] [] [] [[5] [6]]"},
	} {
		table, values, err := ReadString("t.arrow", ArrowFile(t, RecordOf(t, rows, c.columns, c.pandas)), c.opts)
		Must(t, err)
		Equal(t, c.columns, Summary(table, values), c.want)
	}
}

func TestFrameRefusals(t *testing.T) {
	for says, content := range map[string]string{
		`row 3 (counting from 1), column "a": a value is missing`: ArrowFile(t, RecordOf(t, `[{"a":1},{"a":2},{}]`, "a:i8")),
		`row 3 (counting from 1), column "v": a value is infinite`: ParquetFile(t,
			[]VectorRow{{V: Counts[0]}, {V: Counts[1]}, {V: []float64{1, 2, 3, math.Inf(1)}}}),
		"the vector has 1 values, and the first has 4": ParquetFile(t, []VectorRow{{V: Counts[0]}, {V: []float64{1}}}),
		"choose one with --use":                        ArrowFile(t, RecordOf(t, `[{}]`, "v:list w:list")),
		"no column of numbers":                         ArrowFile(t, RecordOf(t, `[{"a":"1"}]`, "a:text")),
	} {
		_, _, err := ReadString("t", content, dataset.Options{})
		Refused(t, err, says)
	}
}

func TestDurationsAndPeriodsAreNoFeatures(t *testing.T) {
	schema := arrow.NewSchema([]arrow.Field{
		{Name: "a", Type: arrow.PrimitiveTypes.Int64},
		{Name: "wait", Type: arrow.FixedWidthTypes.Duration_ns},
		{Name: "month", Type: arrow.PrimitiveTypes.Int64,
			Metadata: arrow.MetadataFrom(map[string]string{"ARROW:extension:name": "pandas.period"})},
		{Name: "laps", Type: arrow.ListOf(arrow.FixedWidthTypes.Duration_s)},
		{Name: "clock", Type: arrow.FixedWidthTypes.Time64us},
	}, nil)
	record, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader(`[
		{"a":1,"wait":50,"month":600,"laps":[3],"clock":9}, {"a":2,"wait":70,"month":601,"laps":[4],"clock":8}]`))
	Must(t, err)
	rows := []struct {
		A     int64   `parquet:"a"`
		Wait  int64   `parquet:"wait"`
		Month int64   `parquet:"month"`
		Laps  []int64 `parquet:"laps,list"`
		Clock int64   `parquet:"clock,time(microsecond)"`
	}{{1, 50, 600, []int64{3}, 9}, {2, 70, 601, []int64{4}, 8}}
	withSchema := func(message []byte, more ...parquet.WriterOption) string {
		return ParquetFile(t, rows, append(more, parquet.KeyValueMetadata("ARROW:schema", base64.StdEncoding.EncodeToString(message)))...)
	}
	message := SchemaMessage(t, schema)
	for _, c := range []struct {
		content string
		opts    dataset.Options
		want    string
	}{
		{ArrowFile(t, record), dataset.Options{}, "[] [a] [] [[1] [2]]"},
		{withSchema(message), dataset.Options{}, "[] [a] [] [[1] [2]]"},
		{withSchema(message), dataset.Options{LabelColumns: []string{"month"}}, "[] [a] [month=600|601] [[1] [2]]"},
		{withSchema(message), dataset.Options{Keep: []string{"a,wait"}}, "[] [a wait] [] [[1 50] [2 70]]"},
		{withSchema(message, parquet.KeyValueMetadata("pandas", `{"index_columns":["month"]}`)), dataset.Options{},
			"[600 601] [a] [] [[1] [2]]"},
		{withSchema(message[:20]), dataset.Options{Drop: []string{"laps"}}, "[] [a wait month] [] [[1 50 600] [2 70 601]]"},
	} {
		table, values, err := ReadString("t", c.content, c.opts)
		Must(t, err)
		Equal(t, "table", Summary(table, values), c.want)
	}
}
