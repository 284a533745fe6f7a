package dataset

import (
	"bufio"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"os"

	"github.com/sneq/sneq/internal/invalid"
	"github.com/sneq/sneq/internal/matrix"
)

// A File is a table on disk, which can be fingerprinted and then read.
type File struct {
	name        string
	options     Options
	file        *os.File
	size        int64
	temporary   bool
	fingerprint string
}

// Open opens a table, or standard input for "-". A pipe is first copied to a temporary file.
func Open(ctx context.Context, path string, stdin io.Reader, options Options) (*File, error) {
	f := &File{name: path, options: options}
	if path == "-" {
		f.name = "standard input"
		return f, f.spool(ctx, stdin)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, invalid.Errorf("cannot read the input: %w; check the path", err)
	}
	info, err := file.Stat()
	if err == nil && info.Mode().IsRegular() {
		f.file, f.size = file, info.Size()
		return f, nil
	}
	if err == nil && info.IsDir() {
		err = invalid.Errorf("%s is a folder; name a file in it", path)
	}
	if err == nil {
		err = f.spool(ctx, file)
	}
	return f, errors.Join(err, file.Close())
}

func (f *File) spool(ctx context.Context, from io.Reader) (err error) {
	if f.file, err = os.CreateTemp("", "sneq-input-"); err != nil {
		return err
	}
	f.temporary = true
	// A read from a pipe can block for ever, so cancellation does not wait for it.
	copied := make(chan error, 1)
	go func() {
		var err error
		f.size, err = io.Copy(f.file, from)
		copied <- err
	}()
	select {
	case err = <-copied:
	case <-ctx.Done():
		err = ctx.Err()
	}
	if err != nil {
		return errors.Join(err, f.Close())
	}
	return nil
}

// Close releases the file.
func (f *File) Close() error {
	err := f.file.Close()
	if f.temporary {
		err = errors.Join(err, os.Remove(f.file.Name()))
	}
	return err
}

// A pass reads the file from the start, and hashes it after all else that decides how it is parsed.
type pass struct {
	*File
	ctx      context.Context
	hash     hash.Hash
	done     int64
	progress func(done, total int64)
}

func (f *File) newPass(ctx context.Context, progress func(done, total int64)) (*pass, error) {
	p := &pass{File: f, ctx: ctx, hash: sha256.New(), progress: progress}
	ext, _ := extension(f.name)
	return p, json.NewEncoder(p.hash).Encode([]any{ext, f.options})
}

func (p *pass) Read(buffer []byte) (int, error) {
	if err := p.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := p.file.ReadAt(buffer, p.done)
	p.hash.Write(buffer[:n])
	p.done += int64(n)
	p.progress(min(p.done, p.size), p.size)
	return n, err
}

// Stat lets a reader check a header against the file's size.
func (p *pass) Stat() (fs.FileInfo, error) { return p.file.Stat() }

func (p *pass) finish() (string, error) {
	_, err := io.Copy(io.Discard, bufio.NewReaderSize(p, 1<<18))
	return hex.EncodeToString(p.hash.Sum(nil)), err
}

// Fingerprint returns a SHA-256 of the file's bytes and the way that they will be read.
func (f *File) Fingerprint(ctx context.Context) (string, error) {
	p, err := f.newPass(ctx, func(_, _ int64) {})
	if err == nil {
		f.fingerprint, err = p.finish()
	}
	return f.fingerprint, err
}

// Read is the package's Read, after Fingerprint. It fails if the file has changed since.
func (f *File) Read(ctx context.Context, emit func(matrix.Row) error, progress func(done, total int64)) (*Table, error) {
	p, err := f.newPass(ctx, progress)
	if err != nil {
		return nil, err
	}
	table, err := Read(ctx, f.name, p, f.options, func(row []float64) error { return emit(matrix.DenseRow(row)) })
	if err != nil {
		return nil, err
	}
	fingerprint, err := p.finish()
	if err == nil && fingerprint != f.fingerprint {
		err = fmt.Errorf("%s changed while it was being read; run again once it is written", f.name)
	}
	return table, err
}
