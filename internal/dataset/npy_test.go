package dataset

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"runtime"
	"slices"
	"testing"

	"github.com/sneq/sneq/internal/element"
)

func npyFile(dtype string, fortran bool, shape string, data []byte) string {
	order := map[bool]string{false: "False", true: "True"}[fortran]
	dict := fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': %s, }\n", dtype, order, shape)
	return string(binary.LittleEndian.AppendUint16([]byte(npyMagic+"\x01\x00"), uint16(len(dict)))) + dict + string(data)
}

func encode(t testing.TB, order binary.ByteOrder, values any) []byte {
	data, err := binary.Append(nil, order, values)
	must(t, err)
	return data
}

func TestNPYTypesAndOrders(t *testing.T) {
	signed, unsigned := []float64{1, -2, 3, 4, 5, 100}, []float64{1, 2, 3, 4, 5, 200}
	for code, c := range map[string]struct {
		values any
		want   []float64
	}{
		"f2": {[]uint16{0x3c00, 0xc000, 0x0001, 0x03ff, 0x7bff, 0x3555}, []float64{1, -2, 0x1p-24, 1023 * 0x1p-24, 65504, 0.333251953125}},
		"f4": {[]float32{1, -2, 3, 4, 5, 100}, signed},
		"f8": {signed, signed},
		"i1": {[]int8{1, -2, 3, 4, 5, 100}, signed},
		"i2": {[]int16{1, -2, 3, 4, 5, 100}, signed},
		"i4": {[]int32{1, -2, 3, 4, 5, 100}, signed},
		"i8": {[]int64{1, -2, 3, 4, 5, 100}, signed},
		"u1": {[]uint8{1, 2, 3, 4, 5, 200}, unsigned},
		"u2": {[]uint16{1, 2, 3, 4, 5, 200}, unsigned},
		"u4": {[]uint32{1, 2, 3, 4, 5, 200}, unsigned},
		"u8": {[]uint64{1, 2, 3, 4, 5, 200}, unsigned},
		"b1": {[]bool{true, false, false, true, true, false}, []float64{1, 0, 0, 1, 1, 0}},
	} {
		v := c.want
		for mark, order := range map[string]binary.ByteOrder{"<": binary.LittleEndian, ">": binary.BigEndian} {
			for _, form := range []struct {
				fortran, transpose bool
				want               [][]float64
			}{
				{false, false, [][]float64{v[:2], v[2:4], v[4:]}},
				{true, false, [][]float64{{v[0], v[3]}, {v[1], v[4]}, {v[2], v[5]}}},
				{false, true, [][]float64{{v[0], v[2], v[4]}, {v[1], v[3], v[5]}}},
				{true, true, [][]float64{v[:3], v[3:]}},
			} {
				table, rows, err := readString("t.NPY", npyFile(mark+code, form.fortran, "(3, 2)", encode(t, order, c.values)), Options{Transpose: form.transpose})
				must(t, err)
				equal(t, fmt.Sprint(mark, code, form), rows, form.want)
				equal(t, "table", table, &Table{Rows: int64(len(rows)), Columns: len(rows[0])})
			}
		}
	}
}

func TestNPYShapes(t *testing.T) {
	_, rows, err := readString("t.npy.gz", gzipped(t, npyFile("|u1", false, "(3,)", []byte{7, 8, 9})), Options{})
	must(t, err)
	equal(t, "one dimension", rows, [][]float64{{7}, {8}, {9}})

	table, _, err := readString("t.npy", npyFile("<f4", false, "(0, 5)", nil), Options{})
	must(t, err)
	equal(t, "rows", table.Rows, 0)

	_, _, err = readString("t.npy", "", Options{})
	refused(t, err, "is empty")
}

func TestNPYRefusals(t *testing.T) {
	nan := encode(t, binary.LittleEndian, []float64{1, 2, 3, 4, math.NaN(), 6})
	for _, c := range []struct{ content, says string }{
		{npyFile("<f8", false, "(3, 2)", nan), "row 3, column 1"},
		{npyFile("<f8", true, "(3, 2)", nan), "row 2, column 2"},
		{npyFile("<f2", false, "(1,)", []byte{0, 0xfc}), "-Inf"},
		{npyFile("<f8", false, "(3, 2)", nan[:20]), "cut short"},
		{npyFile("<f8", true, "(2000000000, 1000000)", nan), "cut short"},
		{npyFile("<f8", false, "(1000000000000, 2)", nan), "1000000000000 rows"},
		{npyFile("<f8", false, "(2, 1000000000000)", nan), "1000000000000 columns"},
		{npyFile("<f8", false, "(1, 2)", nan), "goes on"},
		{npyFile("<f8", false, "(3, 0)", nil), "no columns"},
		{npyFile("<f8", false, "(1, 2, 3)", nan), "3 dimensions"},
		{npyFile("<f8", false, "(-1, 2)", nan), "header"},
		{npyFile("|O", false, "(3,)", nan), "objects"},
		{npyFile("<c16", false, "(3,)", nan), "complex"},
		{npyFile("[('a', '<f8')]", false, "(3,)", nan), "structured"},
		{npyFile("<f8", false, "(3, 2)", nil)[:30], "header"},
		{npyMagic + "\x02\x00\xff\xff\xff\xff{", "header"},
		{"a,b\n1,2\n3,4\n", "header"},
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, _, err := readString("t.npy", c.content, Options{})
		runtime.ReadMemStats(&after)
		refused(t, err, c.says)
		if used := after.TotalAlloc - before.TotalAlloc; used > 1<<20 {
			t.Errorf("refusing with %q allocated %d bytes", c.says, used)
		}
	}
	_, _, err := readString("t.npy", npyFile("<f8", false, "(3, 2)", nan), Options{Drop: []string{"a"}})
	refused(t, err, "--drop does not apply")
}

func TestSpillAcrossTiles(t *testing.T) {
	s := newSpill()
	defer s.Close()
	s.tile = 4
	_, err := s.Write([]byte{1, 2, 3, 4, 5, 0, 0, 0, 0, 0, 11, 12, 13, 14, 15})
	must(t, err)
	var rows [][]float64
	u1, _ := element.Of("u1")
	must(t, s.emitRows(t.Context(), u1, 5, []int{0, 2}, func(row []float64) error {
		rows = append(rows, slices.Clone(row))
		return nil
	}))
	equal(t, "rows", rows, [][]float64{{1, 11}, {2, 12}, {3, 13}, {4, 14}, {5, 15}})
}

func TestNPYRoundTripAcrossBlocks(t *testing.T) {
	m := Map{Dims: 3, Y: make([]float32, 3*50001)}
	for i := range m.Y {
		m.Y[i] = float32(i) / 7
	}
	var file bytes.Buffer
	must(t, WriteMap(&file, "map.npy", m))
	_, rows, err := readString("map.npy", file.String(), Options{})
	must(t, err)
	if !slices.EqualFunc(slices.Concat(rows...), m.Y, func(a float64, b float32) bool { return a == float64(b) }) || len(rows[0]) != 3 {
		t.Error("the map read differs from the map written")
	}
}

func BenchmarkReadNPY(b *testing.B) {
	file := npyFile("<f4", false, "(200000, 50)", make([]byte, 200000*50*4))
	b.SetBytes(int64(len(file)))
	for b.Loop() {
		_, err := readTable(sourceOf(b.Context(), "t.npy", file), Options{}, discard)
		must(b, err)
	}
}
