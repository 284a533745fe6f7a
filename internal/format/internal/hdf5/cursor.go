package hdf5

import (
	"bytes"
	"math/bits"
)

// undefined is the address of nothing, and the size of a dimension that has no limit.
const undefined = -1

// A cursor reads the little-endian fields of a structure. It keeps its first error and gives zeros from then on,
// so a parser checks err once, before it acts on what it read.
type cursor struct {
	place
	what string // the structure, for messages
	rest []byte
	err  error
}

func (p place) over(what string, data []byte) *cursor {
	return &cursor{place: p, what: what, rest: data}
}

// fail does nothing with nil.
func (c *cursor) fail(err error) {
	if err != nil && c.err == nil {
		c.err, c.rest = err, nil
	}
}

// require fails unless the structure is sound in some respect.
func (c *cursor) require(sound bool) {
	if !sound && c.err == nil {
		c.fail(c.damaged("its %s is not valid", c.what))
	}
}

// take returns nil if it fails.
func (c *cursor) take(n int64) []byte {
	c.require(n >= 0 && n <= int64(len(c.rest)))
	if c.err != nil {
		return nil
	}
	taken := c.rest[:n:n]
	c.rest = c.rest[n:]
	return taken
}

func (c *cursor) signature(want string) { c.require(string(c.take(int64(len(want)))) == want) }

func (c *cursor) unsigned(size int64) uint64 { return littleEndian(c.take(size)) }

// number reads a count, a size or flags.
func (c *cursor) number(size int64) int64 { return int64(min(c.unsigned(size), huge)) }

// optional reads a number for which all ones mean undefined.
func (c *cursor) optional(size int64) int64 {
	v := c.unsigned(size)
	if int64(bits.OnesCount64(v)) == 8*size {
		return undefined
	}
	return int64(min(v, huge))
}

func (c *cursor) address() int64 { return c.optional(c.addressSize) }
func (c *cursor) length() int64  { return c.number(c.lengthSize) }

// text reads a string that ends with a zero byte and is padded to a multiple of align.
func (c *cursor) text(align int64) string {
	n := int64(bytes.IndexByte(c.rest, 0))
	c.require(n >= 0)
	return string(untilZero(c.take(roundUp(n+1, align))))
}

func littleEndian(b []byte) (v uint64) {
	for i, digit := range b {
		v |= uint64(digit) << (8 * i)
	}
	return v
}

func untilZero(b []byte) []byte {
	b, _, _ = bytes.Cut(b, []byte{0})
	return b
}

func divideUp(n, by int64) int64   { return (n + by - 1) / by }
func roundUp(n, align int64) int64 { return divideUp(n, align) * align }

// log2 rounds down, and gives 0 for 0.
func log2(n int64) int64 { return int64(bits.Len64(uint64(n)|1)) - 1 }

// bytesFor returns the size of a field that holds numbers up to n.
func bytesFor(n int64) int64 { return log2(n)/8 + 1 }
