package shard

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v15/arrow/ipc"
)

func twoEdges() *Edges {
	return &Edges{Rows: []uint32{1, 2}, Columns: []uint32{3, 4}, Values: []float32{5, 6}}
}

// written returns an Arrow file that is still to be sealed.
func written(t *testing.T, s Shard, options ...ipc.Option) []byte {
	t.Helper()
	r, _ := record(s)
	out := file{Buffer: &bytes.Buffer{}}
	w, err := ipc.NewFileWriter(out, append(options, ipc.WithSchema(r.Schema()))...)
	if err != nil || w.Write(r) != nil || w.Close() != nil {
		t.Fatal("the file could not be written", err)
	}
	return append(out.Bytes(), make([]byte, sealSize)...)
}

func TestColumnsShareTheFileButNotEachOther(t *testing.T) {
	data := written(t, twoEdges())
	seal(data)
	var got Edges
	if err := Decode(data, &got); err != nil || !Sound(data) {
		t.Fatalf("decoding changed the file, or gave %v", err)
	}
	if got.Rows = append(got.Rows, 9, 9); !slices.Equal(got.Columns, twoEdges().Columns) {
		t.Errorf("appending to one column made the next %v", got.Columns)
	}
	if got.Values[0]++; Sound(data) {
		t.Error("the values are a copy")
	}
}

func TestALayoutThatCannotBeSharedIsRefused(t *testing.T) {
	place := func(offset, length int64) []byte {
		return binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, uint64(offset)), uint64(length))
	}
	last := func(offset, length int64) []byte {
		return bytes.Replace(written(t, twoEdges()), place(16, 8), place(offset, length), 1)
	}
	for name, c := range map[string]struct {
		data []byte
		want string
	}{
		"compressed":  {written(t, twoEdges(), ipc.WithLZ4()), "compressed"},
		"overlapping": {last(8, 8), "out of place"},
		"unaligned":   {last(17, 4), "out of place"},
		"too long":    {last(16, 16), "out of place"},
		"negative":    {last(16, -8), "out of range"},
	} {
		seal(c.data)
		if err := Decode(c.data, &Edges{}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("a file that is %s gave %v", name, err)
		}
	}
}
