package task

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/sneq/sneq/internal/shard"
	"github.com/sneq/sneq/internal/store"
	"github.com/sneq/sneq/internal/version"
)

// Protocol is raised whenever a message's form, or the bytes that a task computes, change.
const Protocol = 3

// Pool names the workers that can serve a job: those with its version, protocol, formats, kernel set and store.
// A store is known by its location, so a shared folder must have one path on every machine.
func Pool(kernelsID string, s store.Store) string {
	sum := sha256.Sum256(fmt.Appendln(nil, version.String(), Protocol, shard.Format, kernelsID, s.String()))
	return hex.EncodeToString(sum[:8])
}

// Kind says in words what sets a pool's workers apart.
func Kind(build, kernelsID, location string) string {
	return fmt.Sprintf("sneq %s with kernels %s on store %s", build, kernelsID, location)
}

// A Call is the header of a request to one worker. Its body has the positions of the rows that the
// blocks read, in row order: every row, for exact repulsion.
type Call struct {
	Forces Forces `json:"forces"`
	// Reads asks which rows those are, and has no body. The reply's body is a RowSet.
	Reads bool `json:"reads,omitempty"`
}

// A Reply is the header of the answer to a Task or a Call.
type Reply struct {
	Result  Result         `json:"result"`
	Damaged *shard.Damaged `json:"damaged,omitempty"`
}

// Encode returns a message: a line of JSON, and then the body.
// It uses room if that is large enough.
func Encode(room []byte, header any, body ...[]byte) ([]byte, error) {
	line, err := json.Marshal(header)
	message := append(append(room[:0], line...), '\n')
	for _, part := range body {
		message = append(message, part...)
	}
	return message, err
}

// Decode fills header from a message, and returns the body.
func Decode(message []byte, header any) ([]byte, error) {
	line, body, _ := bytes.Cut(message, []byte{'\n'})
	decoder := json.NewDecoder(bytes.NewReader(line))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(header); err != nil {
		return nil, fmt.Errorf("malformed message: %w", err)
	}
	return body, nil
}

// EncodeReply encodes the outcome of a task. Damage travels in the reply, so that it keeps its type.
func EncodeReply(room []byte, r Result, failure error, body ...[]byte) ([]byte, error) {
	if damaged, ok := errors.AsType[*shard.Damaged](failure); ok {
		return Encode(room, Reply{Damaged: damaged})
	}
	if failure != nil {
		return nil, failure
	}
	return Encode(room, Reply{Result: r}, body...)
}

// DecodeReply undoes EncodeReply.
func DecodeReply(message []byte) (Result, []byte, error) {
	var reply Reply
	body, err := Decode(message, &reply)
	if reply.Damaged != nil {
		err = reply.Damaged
	}
	return reply.Result, body, err
}

// Body returns the memory of the sums, in the order that they travel.
func (s *Sums) Body() [][]byte {
	return [][]byte{arrow.GetBytes(s.Attraction), arrow.GetBytes(s.Repulsion), arrow.GetBytes(s.Z), arrow.GetBytes(s.Cost)}
}

// SetBody fills sums of the right size from a message's body.
func (s *Sums) SetBody(body []byte) error {
	wanted, found := 0, len(body)
	for _, part := range s.Body() {
		wanted += len(part)
		body = body[copy(part, body):]
	}
	if found != wanted {
		return fmt.Errorf("malformed message: %d bytes of sums, not %d", found, wanted)
	}
	return nil
}
