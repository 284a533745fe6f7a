package format

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"sync"

	"github.com/klauspost/compress/gzip"

	"github.com/sneq/sneq/internal/invalid"
)

// Stream is a file's content, decompressed.
type Stream struct {
	*bufio.Reader
	Name    string
	Start   []byte // the first bytes, which are still to be read
	Length  int64  // 0 when it is not known
	Gzipped bool
}

// OpenStream takes the number of bytes in r, or 0.
func OpenStream(ctx context.Context, name string, r io.Reader, size int64) (*Stream, error) {
	in := &Stream{Name: name, Length: size}
	raw := &contextReader{ctx: ctx, r: r}
	err := in.use(raw)
	if err != nil || !bytes.HasPrefix(in.Start, []byte("\x1f\x8b")) {
		return in, err
	}
	in.Length, in.Gzipped = 0, true
	unzipped := &gzipReader{name: name, raw: raw}
	unzipped.r, err = gzip.NewReader(in.Reader)
	if err != nil {
		return nil, unzipped.explain(err)
	}
	return in, in.use(unzipped)
}

func (in *Stream) use(r io.Reader) error {
	in.Reader = bufio.NewReaderSize(r, 64<<10)
	start, err := in.Peek(16)
	in.Start = bytes.Clone(start)
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// ReadAhead reads r on a goroutine of its own, so that unzipping and parsing overlap. stop waits for it to end.
func ReadAhead(r io.Reader) (ahead io.Reader, stop func()) {
	from, to := io.Pipe()
	var running sync.WaitGroup
	running.Go(func() {
		chunks := bufio.NewWriterSize(to, 256<<10)
		_, err := chunks.ReadFrom(r)
		_ = to.CloseWithError(cmp.Or(err, chunks.Flush()))
	})
	return from, func() {
		_ = from.Close()
		running.Wait()
	}
}

// contextReader stops at cancellation, and remembers why reading failed.
type contextReader struct {
	ctx context.Context
	r   io.Reader
	err error
}

func (c *contextReader) Read(p []byte) (n int, err error) {
	if c.err == nil {
		c.err = c.ctx.Err()
	}
	if c.err == nil {
		n, c.err = c.r.Read(p)
	}
	return n, c.err
}

// gzipReader tells a damaged archive, which is bad input, from a failed read, which is not.
type gzipReader struct {
	name string
	raw  *contextReader
	r    io.Reader
}

func (g *gzipReader) Read(p []byte) (int, error) {
	if err := g.raw.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := g.r.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = g.explain(err)
	}
	return n, err
}

func (g *gzipReader) explain(err error) error {
	if g.raw.err != nil && !errors.Is(g.raw.err, io.EOF) {
		return g.raw.err
	}
	return invalid.Errorf("%s: the gzip data is damaged or cut short (%v); copy or export the file again", g.name, err)
}
