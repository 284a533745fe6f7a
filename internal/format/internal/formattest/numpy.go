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

// NPYVector returns a .npy file of one dimension.
func NPYVector[T int32 | int64](t testing.TB, values ...T) string {
	return NPYFile(fmt.Sprint("<i", binary.Size(T(0))), false, fmt.Sprintf("(%d,)", len(values)), Encode(t, binary.LittleEndian, values))
}

// SparseNPZ returns a matrix of 3 rows and 4 columns as SciPy saves it, whether or not its arrays are sound.
func SparseNPZ[T int32 | int64](t testing.TB, layout string, first, second []T, data ...int32) string {
	names := []string{"indptr", "indices"}
	if layout == "coo" {
		names = []string{"row", "col"}
	}
	return NPZFile(t, "format", NPYFile("|S3", false, "()", []byte(layout)), "shape", NPYVector[int64](t, 3, 4),
		names[0], NPYVector(t, first...), names[1], NPYVector(t, second...), "data", NPYVector(t, data...))
}

// NPYFile puts a header before the data.
func NPYFile(dtype string, fortran bool, shape string, data []byte) string {
	order := map[bool]string{false: "False", true: "True"}[fortran]
	dict := fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': %s, }\n", dtype, order, shape)
	return string(binary.LittleEndian.AppendUint16([]byte(numpy.Magic+"\x01\x00"), uint16(len(dict)))) + dict + string(data)
}

// Encode returns the bytes of a slice of numbers.
func Encode(t testing.TB, order binary.ByteOrder, values any) []byte {
	data, err := binary.Append(nil, order, values)
	Must(t, err)
	return data
}
