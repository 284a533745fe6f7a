package hdf5

const (
	hardLink = 0
	softLink = 1
)

type link struct {
	kind    int64
	address int64  // of a hard link
	target  string // of a soft link
}

func (o *Object) readLinks() error {
	o.links = map[string]link{}
	if !o.has(symbolTableMessage) {
		return o.eachMember(linkMessage, linkInfoMessage, o.parseLink)
	}
	c := o.body("symbol table", symbolTableMessage)
	tree, heap := c.address(), c.address()
	if c.err != nil {
		return c.err
	}
	c = o.at("local heap", heap, 8+2*o.lengthSize+o.addressSize)
	c.signature("HEAP\x00")
	_, size, _, data := c.take(3), c.length(), c.length(), c.address()
	if c.err == nil {
		c = o.at(c.what, data, size)
	}
	if c.err != nil {
		return c.err
	}
	t := symbolTable{Object: o, names: c.rest, seen: map[int64]bool{}}
	return t.readNode(tree, maxDepth)
}

func (o *Object) parseLink(c *cursor) {
	c.signature("\x01")
	flags := c.number(1)
	l := link{kind: c.number(flags >> 3 & 1)}
	c.take(8*(flags>>2&1) + flags>>4&1) // the creation order and the name's encoding
	name := string(c.take(c.number(1 << (flags & 3))))
	switch l.kind {
	case hardLink:
		l.address = c.address()
	case softLink:
		l.target = string(c.take(c.number(2)))
	}
	o.links[name] = l
}

// A symbolTable is a group in the earliest format: a B-tree of lists of links, whose names are in a heap.
type symbolTable struct {
	*Object
	names []byte
	seen  map[int64]bool
}

// visit refuses a node that two paths lead to.
func (t symbolTable) visit(c *cursor, address int64) {
	c.require(!t.seen[address])
	t.seen[address] = true
	c.fail(t.spend(cacheOverhead))
}

func (t symbolTable) readNode(address, above int64) error {
	c, level, children := t.treeNode(address, groupTree, t.lengthSize, above)
	t.visit(c, address)
	for i := int64(0); i < children && c.err == nil; i++ {
		_, child := c.length(), c.address()
		if level > 0 {
			c.fail(t.readNode(child, level))
		} else {
			c.fail(t.readList(child))
		}
	}
	return c.err
}

func (t symbolTable) readList(address int64) error {
	c := t.at("symbol table", address, 8)
	c.signature("SNOD\x01\x00")
	t.visit(c, address)
	count := c.number(2)
	if c.err == nil {
		c = t.at(c.what, address+8, count*(t.lengthSize+t.addressSize+24))
	}
	for len(c.rest) > 0 {
		name, l := t.nameAt(c, c.length()), link{address: c.address()}
		cached, _, target, _ := c.number(4), c.take(4), c.number(4), c.take(12)
		if cached == 2 {
			l = link{kind: softLink, target: t.nameAt(c, target)}
		}
		t.links[name] = l
		if len(t.links) > maxMembers {
			return t.tooManyMembers()
		}
	}
	return c.err
}

func (t symbolTable) nameAt(c *cursor, offset int64) string {
	heap := t.over("local heap", t.names)
	heap.take(offset)
	name := heap.text(1)
	c.fail(heap.err)
	c.fail(t.spend(int64(len(name)) + cacheOverhead))
	return name
}

// The kinds of version 1 B-tree.
const (
	groupTree = 0
	chunkTree = 1
)

// treeNode returns a cursor over the pairs of key and child in a node of a version 1 B-tree. Its level must be
// less than above, so that every descent ends.
func (p place) treeNode(address, kind, keySize, above int64) (c *cursor, level, children int64) {
	c = p.at("B-tree", address, 8)
	c.signature("TREE")
	c.require(c.number(1) == kind)
	level, children = c.number(1), c.number(2)
	c.require(level < above)
	if c.err == nil {
		c = p.at(c.what, address+8+2*p.addressSize, children*(keySize+p.addressSize))
	}
	return c, level, children
}
