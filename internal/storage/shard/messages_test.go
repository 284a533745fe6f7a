package shard

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/ipc"
)

// twoEdges has values that need all their 32 bits.
func twoEdges() *Edges {
	return &Edges{Rows: []uint32{1, 1 << 20}, Columns: []uint32{3, 1 << 21}, Values: []float32{5, 6.1}}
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
	got.Rows = append(got.Rows, 9, 9)
	if !slices.Equal(got.Columns, twoEdges().Columns) {
		t.Errorf("appending to one column made the next %v", got.Columns)
	}
	got.Values[0]++
	if Sound(data) {
		t.Error("the values are a copy")
	}
}

// edited is written, with a run of 64-bit words replaced.
func edited(t *testing.T, s Shard, from, to []int64) []byte {
	t.Helper()
	return bytes.ReplaceAll(written(t, s), arrow.GetBytes(from), arrow.GetBytes(to))
}

func TestAMalformedLayoutIsRefused(t *testing.T) {
	last, lengthAndNulls := []int64{16, 8}, []int64{2, 0}
	for name, c := range map[string]struct {
		data []byte
		into Shard
		want string
	}{
		"compression":              {written(t, twoEdges(), ipc.WithLZ4()), &Edges{}, "it is compressed"},
		"overlapping buffers":      {edited(t, twoEdges(), last, []int64{8, 8}), &Edges{}, "out of place"},
		"an unaligned buffer":      {edited(t, twoEdges(), last, []int64{17, 4}), &Edges{}, "out of place"},
		"a buffer past the body":   {edited(t, twoEdges(), last, []int64{16, 16}), &Edges{}, "out of place"},
		"a negative length":        {edited(t, twoEdges(), last, []int64{16, -8}), &Edges{}, "out of place"},
		"a column past its buffer": {edited(t, twoEdges(), lengthAndNulls, []int64{3, 0}), &Edges{}, "out of range"},
		"a text past its buffer":   {edited(t, &Text{"abc", "de"}, []int64{0, 3, 5}, []int64{0, 99, 5}), &Text{}, "malformed"},
	} {
		seal(c.data)
		if err := Decode(c.data, c.into); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("a file with %s gave %v", name, err)
		}
	}
}
