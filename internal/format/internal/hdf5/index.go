package hdf5

import (
	"cmp"
	"slices"
	"sort"
)

var unwrittenChunk = chunk{address: undefined}

// treeIndex searches a version 1 B-tree, whose keys give the first chunk below each child.
func (s *chunked) treeIndex(root int64) chunkIndex {
	keySize := 8 + 8*int64(len(s.shape)+1)
	entrySize := keySize + s.addressSize
	compare := func(entry []byte, cell []int64) int {
		for d, at := range cell {
			if order := cmp.Compare(littleEndian(entry[8+8*d:][:8]), uint64(at*s.chunkShape[d])); order != 0 {
				return order
			}
		}
		return 0
	}
	return func(cell []int64) (chunk, error) {
		for address, above := root, int64(maxDepth); address != undefined; {
			c, level, children := s.treeNode(address, chunkTree, keySize, above)
			if c.err != nil {
				return chunk{}, c.err
			}
			i := sort.Search(int(children), func(i int) bool { return compare(c.rest[int64(i)*entrySize:], cell) > 0 }) - 1
			if i < 0 {
				break
			}
			c.take(int64(i) * entrySize)
			exact := compare(c.rest, cell) == 0
			size, skipped, _, child := c.number(4), c.number(4), c.take(keySize-8), c.address()
			if level == 0 && exact {
				return chunk{child, size, skipped}, nil
			} else if level == 0 {
				break
			}
			address, above = child, level
		}
		return unwrittenChunk, nil
	}
}

// parseIndex takes the end of a layout message in the latest format, where chunks are found by their number.
func (s *chunked) parseIndex(c *cursor, flags int64, limits []int64) chunkIndex {
	if flags&1 != 0 {
		c.fail(s.lacks("unfiltered chunks at its edges", rechunk))
	}
	var (
		find    func(address, number int64) (chunk, error)
		single  = chunk{size: s.chunkBytes}
		leading = max(0, slices.Index(limits, undefined)) // the dimension that counts slowest
	)
	kind := c.number(1)
	switch kind {
	case 1, 2: // one chunk, or all of them in a row
		if kind == 1 && flags&2 != 0 {
			single.size, single.skipped = c.length(), c.number(4)
		}
		find = func(address, number int64) (chunk, error) {
			return chunk{address + product(number, s.chunkBytes), single.size, single.skipped}, nil
		}
	case 3:
		c.take(1)
		find = s.inFixedArray
	case 4:
		c.take(5)
		find = s.inExtensibleArray
	case 5:
		c.fail(s.lacks("a version 2 B-tree of chunks, for several unlimited dimensions", rechunk))
	default:
		c.require(false)
	}
	for d, limit := range limits {
		c.require(limit >= s.shape[d] || d == leading)
	}
	address, grid := c.address(), s.grid(limits)
	return func(cell []int64) (chunk, error) {
		if address == undefined {
			return unwrittenChunk, nil
		}
		number := cell[leading]
		for d, at := range cell {
			if d != leading {
				number = product(number, grid[d]) + at
			}
		}
		return find(address, number)
	}
}

const checksumSize = 4

// entry reads an element of a fixed or an extensible array.
func (s *chunked) entry(address, entrySize int64) (chunk, error) {
	c := s.at("chunk index", address, entrySize)
	found := chunk{address: c.address(), size: s.chunkBytes}
	if len(c.rest) > 0 {
		found.size, found.skipped = c.number(int64(len(c.rest))-4), c.number(4)
	}
	return found, c.err
}

// pagedEntry reads element i of a block that is cut into pages. A bitmap says which pages were written, with
// the block's first at bit firstPage.
func (s *chunked) pagedEntry(pages, bitmap, firstPage, perPage, i, entrySize int64) (chunk, error) {
	page := i / perPage
	c := s.at("chunk index", bitmap+(firstPage+page)/8, 1)
	if c.number(1)&(0x80>>((firstPage+page)%8)) == 0 {
		return unwrittenChunk, c.err
	}
	return s.entry(pages+product(i, entrySize)+page*checksumSize, entrySize)
}

func (s *chunked) inFixedArray(address, i int64) (chunk, error) {
	c := s.at("chunk index", address, 8+s.lengthSize+s.addressSize)
	c.signature("FAHD")
	_, entrySize, pageBits, count, block := c.take(2), c.number(1), c.number(1), c.length(), c.address()
	c.require(i < count && pageBits < 32)
	if c.err != nil || block == undefined {
		return unwrittenChunk, c.err
	}
	start, perPage := block+6+s.addressSize, int64(1)<<pageBits
	if count <= perPage {
		return s.entry(start+i*entrySize, entrySize)
	}
	return s.pagedEntry(start+divideUp(divideUp(count, perPage), 8)+checksumSize, start, 0, perPage, i, entrySize)
}

// inExtensibleArray finds an element among the first few, which are in the index block, or in a data block. Those
// come in tiers that double in their total size. The index block points to the early tiers' blocks, and to a list
// of blocks for each later tier.
func (s *chunked) inExtensibleArray(address, i int64) (chunk, error) {
	c := s.at("chunk index", address, 12+6*s.lengthSize+s.addressSize)
	c.signature("EAHD")
	_, entrySize, offsetSize := c.take(2), c.number(1), divideUp(c.number(1), 8)
	first, leastEntries, leastPointers, pageBits := c.number(1), c.number(1), c.number(1), c.number(1)
	_, count, _, index := c.take(4*s.lengthSize), c.length(), c.length(), c.address()
	c.require(leastEntries > 0 && leastPointers > 0 && pageBits < 32)
	if c.err != nil || i >= count || index == undefined {
		return unwrittenChunk, c.err
	}
	prefix := 6 + s.addressSize
	if i < first {
		return s.entry(index+prefix+i*entrySize, entrySize)
	}
	tier := log2((i-first)/leastEntries + 1)
	i -= first + leastEntries*(1<<tier-1)
	perBlock, perPage := leastEntries<<((tier+1)/2), int64(1)<<pageBits
	block, i := i/perBlock, i%perBlock
	pointer := func(list, n int64) int64 {
		p := s.at(c.what, list+n*s.addressSize, s.addressSize)
		address := p.address()
		c.fail(p.err)
		return address
	}

	pointers, earlyTiers := index+prefix+first*entrySize, 2*log2(leastPointers)
	var bitmap, pages int64
	if tier < earlyTiers {
		for earlier := range tier {
			pointers += s.addressSize << (earlier / 2)
		}
	} else {
		list := pointer(pointers, 2*(leastPointers-1)+tier-earlyTiers)
		if c.err != nil || list == undefined {
			return unwrittenChunk, c.err
		}
		bitmap = list + prefix + offsetSize
		if perBlock > perPage {
			pages = perBlock / perPage
		}
		pointers = bitmap + divideUp(pages, 8)<<(tier/2)
	}
	data := pointer(pointers, block)
	if c.err != nil || data == undefined {
		return unwrittenChunk, c.err
	}
	data += prefix + offsetSize
	if pages == 0 {
		return s.entry(data+i*entrySize, entrySize)
	}
	return s.pagedEntry(data+checksumSize, bitmap, block*pages, perPage, i, entrySize)
}
