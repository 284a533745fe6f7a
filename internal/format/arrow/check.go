package arrow

import (
	"encoding/binary"
	"fmt"

	"github.com/google/flatbuffers/go"

	"github.com/sneq/sneq/internal/format"
	"github.com/sneq/sneq/internal/format/internal/naming"
	"github.com/sneq/sneq/internal/invalid"
)

// Arrow's Go library allocates whatever lengths a file's metadata claims, and follows its nesting without end.
// No recover survives either, so this file checks the claims first. Like the library, it panics at damage.
// The numbers given to a table's methods are the places of its fields in Arrow's Schema.fbs, Message.fbs and File.fbs.

const (
	maxNesting    = 32
	maxBatchBytes = 16 << 30 // a file is read a batch at a time
)

func readBytes(src *format.Source, offset, length int64) []byte {
	if offset < 0 || length < 0 || length > src.Size-offset {
		panic(fmt.Sprintf("%d bytes are wanted at byte %d of %d", length, offset, src.Size))
	}
	data := make([]byte, length)
	n, err := src.ReadAt(data, offset)
	if n < len(data) {
		panic(err)
	}
	return data
}

func readInt32(src *format.Source, offset int64) int64 {
	return int64(int32(binary.LittleEndian.Uint32(readBytes(src, offset, 4))))
}

func checkArrow(src *format.Source, isFile bool) {
	if !isFile {
		for at := int64(0); at >= 0; {
			at = checkMessage(src, at)
		}
		return
	}
	const trailer, blockBytes = 10, 24
	if string(readBytes(src, src.Size-6, 6)) != arrowMagic[:6] {
		panic("it has no footer")
	}
	length := readInt32(src, src.Size-trailer)
	footer := rootTable(readBytes(src, src.Size-trailer-length, length))
	footer.child(1).checkSchema(src.Name)
	for _, place := range []int{2, 3} {
		start, n := footer.vector(place, blockBytes)
		for i := range n {
			block := start + i*blockBytes
			offset := footer.GetInt64(block)
			if end := offset + int64(footer.GetInt32(block+8)) + footer.GetInt64(block+16); end != checkMessage(src, offset) {
				panic("the footer disagrees with a batch")
			}
		}
	}
}

// checkMessage returns where the next message starts, or -1 for the one that ends a stream.
func checkMessage(src *format.Source, at int64) int64 {
	length := readInt32(src, at)
	at += 4
	if length == -1 {
		length, at = readInt32(src, at), at+4
	}
	if length == 0 {
		return -1
	}
	const schema, dictionary = 1, 2
	message := rootTable(readBytes(src, at, length))
	switch header := message.child(2); message.GetUint8Slot(slot(1), 0) {
	case schema:
		header.checkSchema(src.Name)
	case dictionary:
		header.child(1).checkBatch()
	default:
		header.checkBatch()
	}
	body := message.GetInt64Slot(slot(3), 0)
	if body < 0 || body > src.Size-at-length {
		panic("a batch runs past the end")
	}
	return at + length + body
}

// A flatTable is a FlatBuffers table. Tables can share their parts, so budget bounds what they all expand to.
type flatTable struct {
	flatbuffers.Table
	budget *int64
}

func rootTable(data []byte) flatTable {
	return flatTable{flatbuffers.Table{Bytes: data, Pos: flatbuffers.GetUOffsetT(data)}, new(1<<20 + 16*int64(len(data)))}
}

func slot(place int) flatbuffers.VOffsetT { return flatbuffers.VOffsetT(4 + 2*place) }

func (t flatTable) follow(at flatbuffers.UOffsetT) flatTable {
	t.Pos = t.Indirect(at)
	return t
}

func (t flatTable) child(place int) flatTable {
	offset := t.Offset(slot(place))
	if offset == 0 {
		panic("a part of the metadata is missing")
	}
	return t.follow(t.Pos + flatbuffers.UOffsetT(offset))
}

// vector returns the start and length of a vector or string, and charges its items at this size.
func (t flatTable) vector(place int, itemBytes int64) (start, n flatbuffers.UOffsetT) {
	offset := flatbuffers.UOffsetT(t.Offset(slot(place)))
	if offset == 0 {
		return 0, 0
	}
	n = flatbuffers.UOffsetT(t.VectorLen(offset))
	*t.budget -= int64(n) * itemBytes
	if *t.budget < 0 {
		panic("the metadata claims more than it holds")
	}
	return t.Vector(offset), n
}

func (t flatTable) eachTable(place int, visit func(flatTable)) {
	start, n := t.vector(place, 64)
	for i := range n {
		visit(t.follow(start + 4*i))
	}
}

func (t flatTable) text(place int) string {
	start, n := t.vector(place, 1)
	return string(t.Bytes[start : start+n])
}

// These are members of the union Type.
const (
	arrowInt      = 2
	arrowDecimal  = 7
	arrowDuration = 18
)

// typeID returns a field's member of that union.
func (t flatTable) typeID() uint8 { return t.GetUint8Slot(slot(2), 0) }

// typeParameter returns an integer of a field's type, or 0 if it has its default.
func (t flatTable) typeParameter(place int) int32 {
	details := t.child(3)
	return details.GetInt32Slot(slot(place), 0)
}

// newerType names a field's type if it is a sound one that the library lacks.
func (t flatTable) newerType() string {
	switch t.typeID() {
	case arrowInt:
		if t.typeParameter(0) == 128 {
			return "Int128"
		}
	case arrowDecimal:
		if bits := t.typeParameter(2); bits == 32 || bits == 64 {
			return fmt.Sprintf("Decimal%d", bits)
		}
	}
	return ""
}

func (t flatTable) checkSchema(file string) {
	t.eachTable(1, func(field flatTable) { field.checkField(file, field.text(0), 1) })
	t.eachTable(2, flatTable.checkPair)
}

func (t flatTable) checkField(file, column string, depth int) {
	if depth > maxNesting {
		panic(fmt.Sprintf("columns are nested over %d deep", maxNesting))
	}
	if newer := t.newerType(); newer != "" {
		panic(invalid.Errorf("%s column %s is of type %s, which sneq does not read; "+
			"cast it to Float64 or Int64, or save the table without it",
			file, naming.Quote(column), newer))
	}
	t.vector(0, 1)
	t.eachTable(5, func(child flatTable) { child.checkField(file, column, depth+1) })
	t.eachTable(6, flatTable.checkPair)
}

func (t flatTable) checkPair() {
	t.vector(0, 1)
	t.vector(1, 1)
}

// checkBatch bounds the number of buffers that each column of string views claims.
func (t flatTable) checkBatch() {
	_, buffers := t.vector(2, 16)
	start, n := t.vector(4, 8)
	for i := range n {
		if t.GetUint64(start+8*i) > uint64(buffers) {
			panic("a column claims more buffers than there are")
		}
	}
}

// A boundedAllocator is an allocator that bounds what one batch may take, by what a file of its size could expand to.
type boundedAllocator struct {
	name        string
	limit, left int64
}

func newBoundedAllocator(src *format.Source) *boundedAllocator {
	return &boundedAllocator{name: src.Name, limit: min(maxBatchBytes, 64<<20+format.MaxExpansion*src.Size)}
}

func (r *boundedAllocator) renew() { r.left = r.limit }

func (r *boundedAllocator) Allocate(size int) []byte {
	r.left -= int64(size)
	if size < 0 || r.left < 0 {
		panic(invalid.Errorf("%s has a batch of over %d MiB, which is the limit for a file of its size; "+
			"check that it is sound, or save it with a smaller chunksize", r.name, r.limit>>20))
	}
	return make([]byte, size)
}

func (r *boundedAllocator) Reallocate(size int, old []byte) []byte {
	grown := r.Allocate(size)
	copy(grown, old)
	return grown
}

func (*boundedAllocator) Free([]byte) {}
