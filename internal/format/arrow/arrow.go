// Package arrow reads Arrow IPC files, which are also called Feather, and Arrow streams.
package arrow

import (
	"errors"
	"io"
	"math"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/ipc"

	"github.com/sneq/sneq/internal/format"
	"github.com/sneq/sneq/internal/format/internal/element"
	"github.com/sneq/sneq/internal/format/internal/frame"
	"github.com/sneq/sneq/internal/format/internal/rowwise"
	"github.com/sneq/sneq/internal/invalid"
)

const arrowMagic = "ARROW1\x00\x00"

// Arrow's IPC format has two forms. The file is also called Feather.
var (
	File   = frame.NewFormat("an Arrow file", arrowMagic, Open, ".arrow", ".feather", ".ipc")
	Stream = frame.NewFormat("an Arrow stream", "\xff\xff\xff\xff", Open, ".arrows")
)

type recordSource interface {
	Schema() *arrow.Schema
	Read() (arrow.Record, error)
}

// Open opens an IPC file or stream.
func Open(src *format.Source) (*frame.Frame, error) {
	start := string(readBytes(src, 0, min(8, src.Size)))
	if len(start) > 4 && start[:4] == "FEA1" {
		return nil, invalid.Errorf("%s is Feather version 1, which sneq does not read; "+
			"save it again with pyarrow.feather.write_feather, or in R with arrow::write_feather", src.Name)
	}
	isFile := start == arrowMagic
	checkArrow(src, isFile)
	memory := newBoundedAllocator(src)
	open := func() (recordSource, error) {
		memory.renew()
		r, options := io.NewSectionReader(src, 0, src.Size), []ipc.Option{ipc.WithAllocator(memory), ipc.WithEnsureNativeEndian(true)}
		if isFile {
			return ipc.NewFileReader(r, options...)
		}
		return ipc.NewReader(r, options...)
	}
	r, err := open()
	if err != nil {
		return nil, err
	}
	f := &frame.Frame{Source: src}
	f.Pandas, _ = r.Schema().Metadata().GetValue("pandas")
	for _, column := range r.Schema().Fields() {
		extension, _ := column.Metadata.GetValue(extensionKey)
		f.Fields = append(f.Fields,
			frame.Field{Name: column.Name, Content: arrowContent(column.Type), IsTime: extension == periodExtension})
	}
	f.Groups = func(visit func(frame.Group) error) error {
		r, err := open()
		for err == nil {
			var record arrow.Record
			memory.renew()
			record, err = r.Read()
			if err == io.EOF { //nolint:errorlint // a wrapped EOF is a file cut short
				return nil
			}
			if err == nil {
				err = visit(arrowGroup{record})
			}
		}
		return err
	}
	return f, nil
}

func arrowContent(t arrow.DataType) frame.Content {
	switch t := t.(type) {
	case *arrow.DictionaryType:
		if inner := arrowContent(t.ValueType); inner != frame.Unreadable && inner != frame.Vectors {
			return frame.Words
		}
	case *arrow.ListType, *arrow.LargeListType, *arrow.FixedSizeListType:
		if inner := arrowContent(t.(arrow.ListLikeType).Elem()); inner == frame.Integers || inner == frame.Reals {
			return frame.Vectors
		}
	case *arrow.StringType, *arrow.LargeStringType, *arrow.StringViewType, *arrow.BooleanType, *arrow.Date32Type, *arrow.Date64Type,
		*arrow.TimestampType:
		return frame.Words
	case *arrow.Float16Type, *arrow.Float32Type, *arrow.Float64Type, *arrow.Decimal128Type, *arrow.Decimal256Type:
		return frame.Reals
	default:
		if arrow.IsInteger(t.ID()) {
			return frame.Integers
		}
	}
	return frame.Unreadable
}

type arrowGroup struct{ arrow.Record }

func (g arrowGroup) Rows() int64 { return g.NumRows() }

func (g arrowGroup) Numbers(j int, visit func([]float64) error) error {
	column := g.Column(j)
	list, isList := column.(array.ListLike)
	if isList {
		column = list.ListValues()
	}
	var run []float64
	number := arrowNumber(column)
	visitRange := func(from, to int64) error {
		if to-from > format.MaxLineCells {
			return errors.New("a list is too long")
		}
		run = run[:0]
		for i := int(from); i < int(to); i++ {
			if column.IsNull(i) {
				run = append(run, math.NaN())
			} else {
				run = append(run, number(i))
			}
		}
		return visit(run)
	}
	var err error
	for i := int64(0); i < g.Rows() && err == nil; {
		switch {
		case !isList:
			err, i = visitRange(i, min(i+rowwise.RunValues, g.Rows())), i+rowwise.RunValues
		case list.IsNull(int(i)):
			err, i = visit([]float64{math.NaN()}), i+1
		default:
			err, i = visitRange(list.ValueOffsets(int(i))), i+1
		}
	}
	return err
}

func widen[T int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64 | float32 | float64](values []T) func(int) float64 {
	return func(i int) float64 { return float64(values[i]) }
}

// arrowNumber returns the reader of a column of integers or reals.
func arrowNumber(column arrow.Array) func(int) float64 {
	switch a := column.(type) {
	case *array.Int8:
		return widen(a.Int8Values())
	case *array.Int16:
		return widen(a.Int16Values())
	case *array.Int32:
		return widen(a.Int32Values())
	case *array.Int64:
		return widen(a.Int64Values())
	case *array.Uint8:
		return widen(a.Uint8Values())
	case *array.Uint16:
		return widen(a.Uint16Values())
	case *array.Uint32:
		return widen(a.Uint32Values())
	case *array.Uint64:
		return widen(a.Uint64Values())
	case *array.Float16:
		return func(i int) float64 { return element.FromFloat16(a.Value(i).Uint16()) }
	case *array.Float32:
		return widen(a.Float32Values())
	case *array.Decimal128:
		scale := a.DataType().(*arrow.Decimal128Type).Scale
		return func(i int) float64 { return frame.FromDecimal(a.Value(i).BigInt(), scale) }
	case *array.Decimal256:
		scale := a.DataType().(*arrow.Decimal256Type).Scale
		return func(i int) float64 { return frame.FromDecimal(a.Value(i).BigInt(), scale) }
	}
	return widen(column.(*array.Float64).Float64Values())
}

func (g arrowGroup) Texts(j int, visit func(string) error) (err error) {
	text := arrowText(g.Column(j))
	for i := 0; i < int(g.Rows()) && err == nil; i++ {
		err = visit(text(i))
	}
	return err
}

func arrowText(column arrow.Array) func(int) string {
	text := column.ValueStr
	switch a := column.(type) {
	case *array.Dictionary:
		level := arrowText(a.Dictionary())
		text = func(i int) string { return level(a.GetValueIndex(i)) }
	case *array.Boolean:
		text = func(i int) string { return frame.FormatBool(a.Value(i)) }
	case *array.Timestamp:
		unit := a.DataType().(*arrow.TimestampType).Unit
		text = func(i int) string { return frame.FormatTime(a.Value(i).ToTime(unit)) }
	case *array.Float16, *array.Float32:
		number := arrowNumber(a)
		text = func(i int) string { return frame.FormatReal(number(i), 32) }
	case *array.Float64, *array.Decimal128, *array.Decimal256:
		number := arrowNumber(a)
		text = func(i int) string { return frame.FormatReal(number(i), 64) }
	}
	return func(i int) string {
		if column.IsNull(i) {
			return ""
		}
		return text(i)
	}
}
