package shard

import (
	"encoding/binary"
	"errors"

	"github.com/apache/arrow/go/v15/arrow/ipc"
	"github.com/apache/arrow/go/v15/arrow/memory"
	flatbuffers "github.com/google/flatbuffers/go"
)

// magicSize is that of "ARROW1" and its padding, after which a file is a stream of messages.
const magicSize = 8

// messages lends Arrow's reader a file in memory. That reader copies each buffer into what its allocator
// gives, so messages is the allocator too, and gives the place where the buffer already lies.
// A length that is out of range panics, and the reader returns that as an error.
type messages struct {
	rest    []byte
	buffers [][]byte // those of the last record batch that are still to be asked for
}

func (m *messages) Message() (*ipc.Message, error) {
	const prefix = 8 // a marker, and the length of the metadata
	end := prefix + int(binary.LittleEndian.Uint32(m.rest[4:]))
	metadata, body := m.rest[prefix:end], m.rest[end:]
	message := ipc.NewMessage(memory.NewBufferBytes(metadata), memory.NewBufferBytes(body))
	m.rest = body[message.BodyLen():]
	if message.Type() != ipc.MessageRecordBatch {
		return message, nil
	}
	return message, m.findBuffers(metadata, body[:message.BodyLen()])
}

// findBuffers notes a record batch's buffers that are not empty, as Arrow's Message.fbs describes them.
func (m *messages) findBuffers(metadata, body []byte) error {
	const (
		headerField                    = 8     // of a Message
		buffersField, compressionField = 8, 10 // of a RecordBatch
		bufferSize                     = 16    // an offset and a length
	)
	message, batch := flatbuffers.Table{Bytes: metadata, Pos: flatbuffers.GetUOffsetT(metadata)}, flatbuffers.Table{}
	message.Union(&batch, flatbuffers.UOffsetT(message.Offset(headerField)))
	if batch.Offset(compressionField) != 0 {
		return errors.New("it is compressed")
	}
	list, end := flatbuffers.UOffsetT(batch.Offset(buffersField)), int64(0)
	for i := range batch.VectorLen(list) {
		at := batch.Vector(list) + flatbuffers.UOffsetT(i*bufferSize)
		offset, length := batch.GetInt64(at), batch.GetInt64(at+8)
		if length == 0 {
			continue
		}
		if offset < end || offset%8 != 0 || length < 0 || length > int64(len(body))-offset {
			return errors.New("its buffers are out of place")
		}
		end = offset + length
		m.buffers = append(m.buffers, body[offset:end:end])
	}
	return nil
}

// Allocate is asked for a buffer's length, rounded up. It leaves out the excess, which the reader never uses.
func (m *messages) Allocate(int) []byte {
	next := m.buffers[0]
	m.buffers = m.buffers[1:]
	return next
}

func (*messages) Reallocate(size int, b []byte) []byte { return b[:size] }
func (*messages) Free([]byte)                          {}
func (*messages) Retain()                              {}
func (*messages) Release()                             {}
