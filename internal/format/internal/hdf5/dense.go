package hdf5

// In the latest format, an object with more than a few links or attributes keeps their messages in a fractal
// heap, and lists them in a version 2 B-tree.

// eachMember parses the link or attribute messages of an object, wherever they are kept.
func (h *header) eachMember(kind, infoKind int64, parse func(*cursor)) error {
	what, orderSize, idStart, idSize := "link", int64(8), int64(4), int64(7)
	if kind == attributeMessage {
		what, orderSize, idStart, idSize = "attribute", 2, 0, 8
	}
	visit := func(c *cursor) error {
		c.fail(h.spend(int64(len(c.rest)) + cacheOverhead))
		parse(c)
		return c.err
	}
	for _, m := range h.messages {
		if m.kind == kind {
			if err := visit(h.resolve(what, m)); err != nil {
				return err
			}
		}
	}
	if !h.has(infoKind) {
		return nil
	}
	c := h.body(what+" index", infoKind)
	c.signature("\x00")
	c.take(orderSize * (c.number(1) & 1))
	heapAddress, tree := c.address(), c.address()
	if c.err != nil || heapAddress == undefined {
		return c.err
	}
	heap, err := h.fractalHeap(heapAddress)
	if err != nil {
		return err
	}
	return h.eachRecord(tree, func(record *cursor) error {
		record.take(idStart)
		id := record.take(idSize)
		if kind == attributeMessage && record.number(1)&2 != 0 {
			return h.lacks("shared header messages", rewrite)
		}
		if record.err != nil {
			return record.err
		}
		return visit(heap.get(id))
	})
}

// A fractalHeap is a table of blocks whose size doubles from row to row. A block past maxDirect is such a table.
type fractalHeap struct {
	place
	width, firstSize, maxDirect int64
	offsetSize, sizeSize        int64 // of the fields of an id
	root, rootRows              int64
}

func (p place) fractalHeap(address int64) (*fractalHeap, error) {
	c := p.at("fractal heap", address, 22+12*p.lengthSize+3*p.addressSize)
	c.signature("FRHP\x00")
	_, filters := c.take(2), c.number(2)
	if filters > 0 {
		c.fail(p.lacks("compressed lists of links", rewrite))
	}
	_, maxObject, _ := c.take(1), c.number(4), c.take(10*p.lengthSize+2*p.addressSize)
	h := &fractalHeap{place: p}
	h.width, h.firstSize, h.maxDirect, h.offsetSize = c.number(2), c.length(), c.length(), divideUp(c.number(2), 8)
	h.sizeSize = min(divideUp(log2(h.maxDirect), 8), bytesFor(maxObject))
	c.take(2)
	h.root, h.rootRows = c.address(), c.number(2)
	c.require(h.width > 0 && h.firstSize > 0 && h.firstSize <= maxBlockBytes)
	return h, c.err
}

// get returns a cursor over the object with an id.
func (h *fractalHeap) get(id []byte) *cursor {
	c := h.over("fractal heap", id)
	kind := c.number(1) >> 4
	if kind != 0 {
		c.fail(h.lacks("a link or attribute of over 4 KB among many others", repack))
	}
	offset, size := c.number(h.offsetSize), c.number(h.sizeSize)
	block := h.root
	for depth, direct := 0, h.rootRows == 0; !direct && c.err == nil; depth++ {
		row, blockSize := int64(0), h.firstSize
		if rowSize := h.width * h.firstSize; offset >= rowSize {
			row = log2(offset/rowSize) + 1
			blockSize <<= row - 1
			offset -= h.width * blockSize
		}
		entry := row*h.width + offset/blockSize
		c = h.at(c.what, block, 5+h.addressSize+h.offsetSize+(entry+1)*h.addressSize)
		c.signature("FHIB\x00")
		c.take(int64(len(c.rest)) - h.addressSize)
		block, offset, direct = c.address(), offset%blockSize, blockSize <= h.maxDirect
		c.require(depth < maxDepth)
	}
	c.require(block != undefined)
	if c.err != nil {
		return c
	}
	return h.at(c.what, block+offset, size)
}

// eachRecord visits every record of a version 2 B-tree.
func (p place) eachRecord(address int64, visit func(*cursor) error) error {
	c := p.at("B-tree", address, 18+p.addressSize)
	c.signature("BTHD\x00")
	_, nodeSize, recordSize, depth, _ := c.take(1), c.number(4), c.number(2), c.number(2), c.take(2)
	root, rootRecords := c.address(), c.number(2)
	c.require(recordSize > 0 && nodeSize > 64 && depth < maxDepth)
	if c.err != nil {
		return c.err
	}
	// A pointer to a child has its count of records, then the count for all below it. Their sizes follow from
	// the most that could fit.
	const framing = 10
	most := (nodeSize - framing) / recordSize
	countSize, totalSizes := bytesFor(most), []int64{0}
	for level := range depth {
		pointer := p.addressSize + countSize + totalSizes[level]
		fit := (nodeSize - framing - pointer) / (recordSize + pointer)
		most = product(fit+1, most) + fit
		totalSizes = append(totalSizes, bytesFor(most))
	}

	var (
		visited int64
		walk    func(address, records, level int64) error
	)
	walk = func(address, records, level int64) error {
		visited += max(records, 1)
		if visited > maxMembers {
			return p.tooManyMembers()
		}
		signature, pointers := "BTLF\x00", int64(0)
		if level > 0 {
			signature, pointers = "BTIN\x00", (records+1)*(p.addressSize+countSize+totalSizes[level-1])
		}
		c := p.at("B-tree", address, 6+records*recordSize+pointers)
		c.signature(signature)
		c.take(1)
		for i := int64(0); i < records && c.err == nil; i++ {
			c.fail(visit(p.over(c.what, c.take(recordSize))))
		}
		for len(c.rest) > 0 {
			child, count, _ := c.address(), c.number(countSize), c.take(totalSizes[level-1])
			c.fail(walk(child, count, level-1))
		}
		return c.err
	}
	if root == undefined {
		return nil
	}
	return walk(root, rootRecords, depth)
}
