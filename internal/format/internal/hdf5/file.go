package hdf5

import (
	"errors"
	"io"

	"github.com/sneq/sneq/internal/invalid"
)

// Magic is how an HDF5 file starts, unless it has a user block.
const Magic = "\x89HDF\r\n\x1a\n"

const (
	cacheBytes    = 8 << 20
	cacheOverhead = 64 // about what a map's entry takes
)

type file struct {
	name string
	r    io.ReaderAt
	size int64
	base int64 // addresses count from the superblock

	addressSize, lengthSize int64
	root                    *Object
	spent                   int64

	// The metadata read lately, which is dropped all at once when there is too much.
	blocks map[[2]int64][]byte
	heaps  map[int64]map[int64][]byte
	cached int64
}

// Open returns the root group of a file. The name is for messages.
func Open(name string, r io.ReaderAt, size int64) (*Object, error) {
	p := place{file: &file{name: name, r: r, size: size, blocks: map[[2]int64][]byte{}, heaps: map[int64]map[int64][]byte{}}}
	for start := int64(0); start+int64(len(Magic)) <= size; start = max(512, 2*start) {
		c := p.at("superblock", start, min(128, size-start))
		if c.err != nil {
			return nil, c.err
		}
		if string(c.take(int64(len(Magic)))) != Magic {
			continue
		}
		root := parseSuperblock(c)
		if c.err != nil {
			return nil, c.err
		}
		p.base = start
		clear(p.blocks)
		var err error
		p.root, err = p.object(root)
		return p.root, err
	}
	return nil, invalid.Errorf("%s is not an HDF5 file, since it lacks the signature; check its extension, or copy it again", name)
}

// parseSuperblock sets the sizes of fields, and returns the root group's address.
func parseSuperblock(c *cursor) (root int64) {
	version := c.number(1)
	if version > 3 {
		c.fail(c.lacks("a superblock newer than version 3", repack))
	}
	if version < 2 {
		c.take(4)
	}
	c.addressSize, c.lengthSize = c.number(1), c.number(1)
	for _, size := range []int64{c.addressSize, c.lengthSize} {
		c.require(size == 2 || size == 4 || size == 8)
	}
	if version < 2 {
		c.take(8 + 4*version)
	}
	c.take(1 + 2*c.addressSize)
	end := c.address()
	if end > c.size {
		c.fail(invalid.Errorf("%s is cut short: it has %d of its %d bytes; copy or save the file again", c.name, c.size, end))
	}
	if version < 2 {
		driver := c.address()
		if driver != undefined {
			c.fail(c.lacks("a driver that splits it into several files", "join them with h5repart -family_to_single"))
		}
		c.length()
	}
	return c.address()
}

// holds refuses a span that is not within the file.
func (p place) holds(what string, address, n int64) error {
	if address < 0 || n < 0 || p.base+address+n > p.size {
		return p.damaged("its %s lies outside the file", what)
	}
	return nil
}

// read fills dst from a span that the file holds.
func (p place) read(dst []byte, address int64) error {
	n, err := p.r.ReadAt(dst, p.base+address)
	switch {
	case n == len(dst):
		return nil
	case errors.Is(err, io.EOF):
		return p.damaged("it ends before byte %d", p.base+address+int64(len(dst)))
	}
	return err
}

// at returns a cursor over n bytes of metadata.
func (p place) at(what string, address, n int64) *cursor {
	c := p.over(what, p.blocks[[2]int64{address, n}])
	if c.rest == nil {
		c.rest, c.err = p.fetch(what, address, n)
	}
	return c
}

func (p place) fetch(what string, address, n int64) ([]byte, error) {
	if err := p.holds(what, address, n); err != nil {
		return nil, err
	}
	if n > maxBlockBytes {
		return nil, p.damaged("its %s takes %d bytes, and the limit is %d", what, n, maxBlockBytes)
	}
	if err := p.spend(n + cacheOverhead); err != nil {
		return nil, err
	}
	block := make([]byte, n)
	if err := p.read(block, address); err != nil {
		return nil, err
	}
	if p.cached > cacheBytes {
		clear(p.blocks)
		clear(p.heaps)
		p.cached = 0
	}
	p.blocks[[2]int64{address, n}] = block
	p.cached += n + cacheOverhead
	return block, nil
}

// heapObject returns an object of the global heap, which is where strings of variable length are.
func (p place) heapObject(address, index int64) ([]byte, error) {
	objects, ok := p.heaps[address]
	if !ok {
		header := roundUp(8+p.lengthSize, 8) // of the collection, and of each object
		c := p.at("global heap", address, header)
		c.signature("GCOL\x01")
		c.take(3)
		size := c.length()
		if c.err == nil {
			c = p.at(c.what, address+header, size-header)
		}
		objects = map[int64][]byte{}
		for int64(len(c.rest)) >= header {
			id, _, size := c.number(2), c.take(6), c.length()
			if id == 0 { // the free space
				break
			}
			c.take(header - 8 - p.lengthSize)
			objects[id] = c.take(size)
			c.take(min(roundUp(size, 8)-size, int64(len(c.rest))))
		}
		if c.err != nil {
			return nil, c.err
		}
		p.heaps[address] = objects
		p.cached += cacheOverhead * int64(len(objects))
	}
	object, ok := objects[index]
	if !ok {
		return nil, p.damaged("a string is missing from its heap")
	}
	return object, nil
}
