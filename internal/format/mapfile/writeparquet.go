package mapfile

import (
	"bytes"
	"encoding/base64"
	"io"
	"slices"
	"strconv"

	"github.com/apache/arrow/go/v15/arrow/ipc"
	"github.com/parquet-go/parquet-go"

	"github.com/sneq/sneq/internal/format/dataset"
)

// orderedGroup keeps its columns in order, where parquet.Group sorts them by name.
type orderedGroup struct {
	parquet.Group
	names []string
}

func (g orderedGroup) Fields() []parquet.Field {
	fields := g.Group.Fields()
	slices.SortFunc(fields, func(a, b parquet.Field) int {
		return slices.Index(g.names, a.Name()) - slices.Index(g.names, b.Name())
	})
	return fields
}

// A parquetColumn is a column's type and the value of each row.
type parquetColumn struct {
	node  parquet.Node
	value func(row int) parquet.Value
}

func parquetColumns(m dataset.Map) (columns []parquetColumn) {
	text := func(s string) parquet.Value { return parquet.ByteArrayValue([]byte(validUTF8(s))) }
	if m.IDs != nil {
		columns = append(columns,
			parquetColumn{parquet.Encoded(parquet.String(), &parquet.Plain), func(i int) parquet.Value { return text(m.IDs[i]) }})
	}
	for d := range m.Dims {
		columns = append(columns,
			parquetColumn{parquet.Leaf(parquet.FloatType), func(i int) parquet.Value { return parquet.FloatValue(m.Y[i*m.Dims+d]) }})
	}
	for _, l := range m.Labels {
		node, levels := parquet.Encoded(parquet.String(), &parquet.RLEDictionary), make([]parquet.Value, len(l.Levels))
		if l.Numeric {
			node = parquet.Optional(parquet.Leaf(parquet.DoubleType))
		}
		for code, level := range l.Levels {
			if !l.Numeric {
				levels[code] = text(level)
			} else if v, err := strconv.ParseFloat(level, 64); err == nil {
				levels[code] = parquet.DoubleValue(v).Level(0, 1, 0)
			}
		}
		columns = append(columns, parquetColumn{node, func(i int) parquet.Value { return levels[l.Codes[i]] }})
	}
	return columns
}

func writeParquet(w io.Writer, m dataset.Map) error {
	// With Arrow's schema beside them, labels come back as categoricals in pandas and as factors in R.
	var hint bytes.Buffer
	schema, _ := arrowSchema(m)
	if err := ipc.NewWriter(&hint, ipc.WithSchema(schema)).Close(); err != nil {
		return err
	}
	columns, root := parquetColumns(m), orderedGroup{parquet.Group{}, mapColumnNames(m)}
	for j, name := range root.names {
		root.Group[name] = columns[j].node
	}
	out := parquet.NewWriter(w, parquet.NewSchema("map", root), parquet.Compression(&parquet.Snappy), parquet.MaxRowsPerRowGroup(1<<20),
		parquet.KeyValueMetadata("ARROW:schema", base64.StdEncoding.EncodeToString(hint.Bytes())))
	rows := make([]parquet.Row, 256)
	for from := 0; from < m.Rows(); from += len(rows) {
		rows = rows[:min(len(rows), m.Rows()-from)]
		for i := range rows {
			rows[i] = rows[i][:0]
			for j, column := range columns {
				v := column.value(from + i)
				rows[i] = append(rows[i], v.Level(0, v.DefinitionLevel(), j))
			}
		}
		if _, err := out.WriteRows(rows); err != nil {
			return err
		}
	}
	return out.Close()
}
