package dataset

import (
	"context"
	"errors"
	"io"
	"sync"

	"github.com/sneq/sneq/internal/numeric/matrix"
)

// emitFunc takes a table's rows in order. They are finite and equally wide, and their slices are reused.
type emitFunc func(matrix.Row) error

// A source is a file's bytes during one reading. It is an io.ReaderAt, safe for concurrent use.
type source struct {
	name string // for messages, and for its extension
	size int64
	data io.ReaderAt
	// features and barcodes are the lists beside a 10x matrix, or nil.
	features, barcodes *source
	*pass
}

// A pass is what the sources of one reading share. It remembers a failure that is not the file's fault, so a
// reader may blame any error on the file, and need not tell a damaged one from a lost connection.
type pass struct {
	ctx      context.Context
	progress func(bytes int64)

	mu      sync.Mutex
	failure error
}

// newSource starts a reading of size bytes, which lasts as long as ctx.
func newSource(ctx context.Context, name string, data io.ReaderAt, size int64) *source {
	return &source{name: name, size: size, data: data, pass: &pass{ctx: ctx, progress: func(int64) {}}}
}

// another returns a source for other bytes of the same reading.
func (s *source) another(name string, data io.ReaderAt, size int64) *source {
	return &source{name: name, size: size, data: data, pass: s.pass}
}

// fail records err, which may be nil, as the true cause of whatever error the reading ends with.
func (p *pass) fail(err error) error {
	if err != nil {
		p.mu.Lock()
		defer p.mu.Unlock()
		if p.failure == nil {
			p.failure = err
		}
	}
	return err
}

// cause returns the recorded failure in place of a reader's err.
func (p *pass) cause(err error) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.failure != nil {
		return p.failure
	}
	if err != nil && p.ctx.Err() != nil {
		return p.ctx.Err()
	}
	return err
}

// ReadAt gives io.EOF for any offset outside the file, since a damaged file can lead anywhere.
func (s *source) ReadAt(p []byte, offset int64) (int, error) {
	if err := s.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := io.NewSectionReader(s.data, 0, s.size).ReadAt(p, offset)
	if err != nil && !errors.Is(err, io.EOF) {
		return n, s.fail(err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.progress(int64(n))
	return n, err
}

// stream returns the content from its start, decompressed if it is gzipped.
func (s *source) stream() (*input, error) {
	return openInput(s.ctx, s.name, io.NewSectionReader(s, 0, s.size), s.size)
}
