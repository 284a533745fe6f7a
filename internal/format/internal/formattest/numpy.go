package formattest

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"testing"

	"github.com/sneq/sneq/internal/format/numpy"
)

// NPZFile takes names and .npy contents in turn.
func NPZFile(t testing.TB, members ...string) string {
	var b bytes.Buffer
	z := zip.NewWriter(&b)
	for member := range slices.Chunk(members, 2) {
		w, err := z.CreateHeader(&zip.FileHeader{Name: member[0] + ".npy"})
		Must(t, err)
		_, err = w.Write([]byte(member[1]))
		Must(t, err)
	}
	Must(t, z.Close())
	return b.String()
}

func NPYVector[T int32 | int64](t testing.TB, values ...T) string {
	return NPYFile(fmt.Sprint("<i", binary.Size(T(0))), false, fmt.Sprintf("(%d,)", len(values)), Encode(t, binary.LittleEndian, values))
}

func SparseNPZ[T int32 | int64](t testing.TB, layout string, first, second []T, data ...int32) string {
	names := []string{"indptr", "indices"}
	if layout == "coo" {
		names = []string{"row", "col"}
	}
	return NPZFile(t, "format", NPYFile("|S3", false, "()", []byte(layout)), "shape", NPYVector[int64](t, 3, 4),
		names[0], NPYVector(t, first...), names[1], NPYVector(t, second...), "data", NPYVector(t, data...))
}

func NPYFile(dtype string, fortran bool, shape string, data []byte) string {
	order := map[bool]string{false: "False", true: "True"}[fortran]
	dict := fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': %s, }\n", dtype, order, shape)
	return string(binary.LittleEndian.AppendUint16([]byte(numpy.Magic+"\x01\x00"), uint16(len(dict)))) + dict + string(data)
}

func Encode(t testing.TB, order binary.ByteOrder, values any) []byte {
	data, err := binary.Append(nil, order, values)
	Must(t, err)
	return data
}
