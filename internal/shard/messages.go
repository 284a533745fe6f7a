package shard

import (
	"encoding/binary"

	"github.com/apache/arrow/go/v15/arrow/ipc"
	"github.com/apache/arrow/go/v15/arrow/memory"
)

// magicSize is that of "ARROW1" and its padding, after which a file is a stream of messages.
const magicSize = 8

// messages lends Arrow's reader the messages of a file in memory, which its own FileReader would copy once more.
// A length that is out of range panics, and the reader returns that as an error.
type messages struct{ rest []byte }

func (m *messages) Message() (*ipc.Message, error) {
	const prefix = 8 // a marker, and the length of the metadata
	end := prefix + int(binary.LittleEndian.Uint32(m.rest[4:]))
	metadata, body := m.rest[prefix:end], m.rest[end:]
	message := ipc.NewMessage(memory.NewBufferBytes(metadata), memory.NewBufferBytes(body))
	m.rest = body[message.BodyLen():]
	return message, nil
}

func (*messages) Retain()  {}
func (*messages) Release() {}
