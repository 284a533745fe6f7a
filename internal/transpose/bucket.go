package transpose

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/sneq/sneq/internal/spool"
)

type entry struct {
	row, column uint32
	value       float64
}

// A bucket holds the entries of a range of rows, as three varints each: the row within the range, the step from
// the last column, and the value with its bytes reversed, which makes counts short. That is about 5 bytes a count.
type bucket struct {
	open   []byte
	column uint32
	count  int64
	blocks []block
}

// A block is a run of whole entries on disk.
type block struct {
	offset int64
	length int
}

func (b *bucket) add(row, column uint32, value float64) {
	open := binary.AppendUvarint(b.open, uint64(row))
	open = binary.AppendVarint(open, int64(column)-int64(b.column))
	b.open = binary.AppendUvarint(open, bits.ReverseBytes64(math.Float64bits(value)))
	b.column = column
	b.count++
}

func (b *bucket) flush(disk *spool.Spool) error {
	b.blocks = append(b.blocks, block{disk.Size(), len(b.open)})
	_, err := disk.Write(b.open)
	b.open, b.column = b.open[:0], 0
	return err
}

// each visits the entries in order, a block at a time.
func (b *bucket) each(disk *spool.Spool, visit func([]entry) error) error {
	var (
		raw     []byte
		entries []entry
	)
	for _, block := range b.blocks {
		raw = resize(raw, block.length)
		if _, err := disk.ReadAt(raw, block.offset); err != nil {
			return err
		}
		entries = decode(entries, raw)
		if err := visit(entries); err != nil {
			return err
		}
	}
	return visit(decode(entries, b.open))
}

func decode(dst []entry, raw []byte) []entry {
	dst = resize(dst, len(raw)/3)[:0]
	var column int64
	for len(raw) > 0 {
		row, i := binary.Uvarint(raw)
		step, j := binary.Varint(raw[i:])
		value, k := binary.Uvarint(raw[i+j:])
		column, raw = column+step, raw[i+j+k:]
		dst = append(dst, entry{uint32(row), uint32(column), math.Float64frombits(bits.ReverseBytes64(value))})
	}
	return dst
}
