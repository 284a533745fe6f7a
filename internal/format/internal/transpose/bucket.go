package transpose

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/sneq/sneq/internal/storage/spool"
)

type entry struct {
	row, column uint32
	value       float64
}

// A bucket holds the entries of a range of rows. Each is a 64-bit word of its column, its row within the range, and
// a tag. The tag is the value if that is a small count, and else says which kind of float follows.
type bucket struct {
	open   []byte
	count  int64
	blocks []block
}

const (
	tagBits    = 10
	tagFloat64 = 1<<tagBits - 1
	tagFloat32 = tagFloat64 - 1
	entryBytes = 16 // at most
)

var le = binary.LittleEndian

// A block is a run of whole entries on disk.
type block struct {
	offset int64
	length int
}

func (b *bucket) add(row, column uint32, value float64) {
	if cap(b.open)-len(b.open) < entryBytes {
		b.open = slices.Grow(b.open, 256+3*len(b.open)/2)
	}
	word := uint64(column)<<32 | uint64(row)<<tagBits
	if count := uint64(int64(value)); count < tagFloat32 && float64(count) == value {
		b.open = le.AppendUint64(b.open, word|count)
	} else if narrow := float32(value); float64(narrow) == value {
		b.open = le.AppendUint32(le.AppendUint64(b.open, word|tagFloat32), math.Float32bits(narrow))
	} else {
		b.open = le.AppendUint64(le.AppendUint64(b.open, word|tagFloat64), math.Float64bits(value))
	}
	b.count++
}

func (b *bucket) flush(disk *spool.Spool) error {
	b.blocks = append(b.blocks, block{disk.Size(), len(b.open)})
	_, err := disk.Write(b.open)
	b.open = b.open[:0]
	return err
}

// eachBlock visits the encoded entries in order, through a buffer.
func (b *bucket) eachBlock(disk *spool.Spool, raw *[]byte, visit func([]byte) error) error {
	for _, block := range b.blocks {
		*raw = resize(*raw, block.length)
		if _, err := disk.ReadAt(*raw, block.offset); err != nil {
			return err
		}
		if err := visit(*raw); err != nil {
			return err
		}
	}
	return visit(b.open)
}

// each visits the entries in order, a block at a time.
func (b *bucket) each(disk *spool.Spool, visit func([]entry) error) error {
	var entries []entry
	return b.eachBlock(disk, new([]byte), func(raw []byte) error {
		entries = decode(entries[:0], raw)
		return visit(entries)
	})
}

// decode appends to dst.
func decode(dst []entry, raw []byte) []entry {
	for at := 0; at < len(raw); {
		word := le.Uint64(raw[at:])
		e := entry{uint32(word) >> tagBits, uint32(word >> 32), float64(int64(word & tagFloat64))}
		at += 8
		switch word & tagFloat64 {
		case tagFloat32:
			e.value, at = float64(math.Float32frombits(le.Uint32(raw[at:]))), at+4
		case tagFloat64:
			e.value, at = math.Float64frombits(le.Uint64(raw[at:])), at+8
		}
		dst = append(dst, e)
	}
	return dst
}
