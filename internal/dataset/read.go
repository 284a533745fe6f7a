package dataset

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"

	"github.com/klauspost/compress/gzip"

	"github.com/sneq/sneq/internal/invalid"
)

// Read streams the table's numeric rows to emit, in order. The rows are finite and equally long,
// and the slice is reused between calls. The name is used in messages and for its extension.
//
// A table of no rows, an empty file included, is not an error. An error may follow emitted rows.
// Errors from emit, r and ctx are returned as they are.
func Read(ctx context.Context, name string, r io.Reader, opts Options, emit func(row []float64) error) (*Table, error) {
	if err := opts.validate(); err != nil {
		return nil, err
	}
	in, err := openInput(ctx, name, r)
	if err != nil {
		return nil, err
	}
	read, err := readerFor(in)
	if err != nil {
		return nil, err
	}
	return read(ctx, in, opts, emit)
}

// input is a file's content, decompressed.
type input struct {
	*bufio.Reader
	name  string
	start []byte // the first bytes, which are still to be read
	size  int64  // 0 when it is not known
}

func openInput(ctx context.Context, name string, r io.Reader) (*input, error) {
	in := &input{name: name}
	if f, ok := r.(fs.File); ok {
		if info, err := f.Stat(); err == nil && info.IsDir() {
			return nil, invalid.Errorf("%s is a folder; name a file in it", name)
		} else if err == nil && info.Mode().IsRegular() {
			in.size = info.Size()
		}
	}
	raw := &contextReader{ctx: ctx, r: r}
	if err := in.use(raw); err != nil || !bytes.HasPrefix(in.start, []byte("\x1f\x8b")) {
		return in, err
	}
	in.size = 0
	unzipped := &gzipReader{name: name, raw: raw}
	var err error
	if unzipped.r, err = gzip.NewReader(in.Reader); err != nil {
		return nil, unzipped.explain(err)
	}
	return in, in.use(unzipped)
}

func (in *input) use(r io.Reader) error {
	in.Reader = bufio.NewReaderSize(r, 64<<10)
	start, err := in.Peek(16)
	in.start = bytes.Clone(start)
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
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
