package hdf5

// The kinds of message in an object header.
const (
	dataspaceMessage     = 0x01
	linkInfoMessage      = 0x02
	datatypeMessage      = 0x03
	fillMessage          = 0x05
	linkMessage          = 0x06
	externalMessage      = 0x07
	layoutMessage        = 0x08
	filtersMessage       = 0x0b
	attributeMessage     = 0x0c
	continuationMessage  = 0x10
	symbolTableMessage   = 0x11
	attributeInfoMessage = 0x15
)

type message struct {
	kind   int64
	shared bool // body says where the message is
	body   []byte
}

// A header is what a file says about one object.
type header struct {
	place
	messages []message
}

func (p place) header(address int64) (*header, error) {
	c := p.at("object header", address, 6)
	if c.err != nil {
		return nil, c.err
	}
	modern := string(c.rest[:5]) == "OHDR\x02"
	kindSize, padding := int64(2), int64(3)
	var start, size int64
	if modern {
		flags := int64(c.rest[5])
		start = address + 6 + 16*(flags>>5&1) + 4*(flags>>4&1) // past the times and the attribute limits
		c = p.at(c.what, start, 1<<(flags&3))
		start, size = start+1<<(flags&3), c.number(1<<(flags&3))
		kindSize, padding = 1, 2*(flags>>2&1)
	} else {
		c = p.at(c.what, address, 16)
		c.signature("\x01")
		c.take(7)
		start, size = address+16, c.number(4)
	}
	if c.err != nil {
		return nil, c.err
	}

	h := &header{place: p}
	spans, seen := [][2]int64{{start, size}}, map[int64]bool{}
	for i := 0; i < len(spans); i++ {
		c := p.at(c.what, spans[i][0], spans[i][1])
		c.require(!seen[spans[i][0]])
		seen[spans[i][0]] = true
		c.fail(p.spend(int64(len(c.rest))))
		if modern && i > 0 {
			c.signature("OCHK")
			c.rest = c.take(int64(len(c.rest)) - 4) // less the checksum
		}
		for int64(len(c.rest)) >= kindSize+3+padding {
			kind, size, flags, _ := c.number(kindSize), c.number(2), c.number(1), c.take(padding)
			m := message{kind, flags&2 != 0, c.take(size)}
			if kind == continuationMessage {
				next := p.over(c.what, m.body)
				spans = append(spans, [2]int64{next.address(), next.length()})
				c.fail(next.err)
			} else if kind != 0 {
				h.messages = append(h.messages, m)
			}
			if len(h.messages)+len(spans) > maxMembers {
				return nil, p.tooManyMembers()
			}
		}
		if c.err != nil {
			return nil, c.err
		}
	}
	return h, nil
}

func (p place) tooManyMembers() error {
	return p.damaged("it has over %d members or attributes, which is the limit", maxMembers)
}

func (h *header) find(kind int64) (message, bool) {
	for _, m := range h.messages {
		if m.kind == kind {
			return m, true
		}
	}
	return message{}, false
}

func (h *header) has(kind int64) bool {
	_, ok := h.find(kind)
	return ok
}

// body returns a cursor over the first message of a kind, which is empty if there is none.
func (h *header) body(what string, kind int64) *cursor {
	m, _ := h.find(kind)
	return h.resolve(what, m)
}

// resolve returns a cursor over a message, which may be kept in another object's header.
func (p place) resolve(what string, m message) *cursor {
	c := p.over(what, m.body)
	if !m.shared {
		return c
	}
	version, where := c.number(1), c.number(1)
	if version < 2 || version > 2 && where != 2 {
		c.fail(p.lacks("shared header messages", rewrite))
	}
	address := c.address()
	if c.err != nil {
		return c
	}
	owner, err := p.header(address)
	c.fail(err)
	if err == nil {
		m, _ = owner.find(m.kind)
		c.rest = m.body
		c.require(!m.shared)
	}
	return c
}
