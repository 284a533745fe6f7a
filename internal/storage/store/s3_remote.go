package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/minio/minio-go/v7"

	"github.com/sneq/sneq/internal/invalid"
)

// A reader of a Remote fetches whole blocks, keeps the last few, and fetches ahead once it is read in order.
const (
	blockBytes  = 1 << 20
	keptBlocks  = 96
	aheadBlocks = 8
)

// A Remote is an S3 object outside any store, such as a user's input, as it was when opened.
type Remote struct {
	s    *s3
	key  string
	info minio.ObjectInfo
}

// IsRemote reports whether a path is an s3:// address.
func IsRemote(path string) bool { return strings.HasPrefix(strings.ToLower(path), "s3://") }

// connectFor takes s3://BUCKET/KEY, where the key can be any text. S3 is configured as for Open,
// but with no credentials the requests go unsigned, as a public bucket allows.
func connectFor(ctx context.Context, address string) (s *s3, key string, err error) {
	location := address[len("s3://"):]
	bucket, key, _ := strings.Cut(location, "/")
	if strings.Contains(bucket, ":") {
		bucket = location // a password may hold a slash, and must not be printed
	}
	s, err = connectS3(ctx, bucket, defaultRetryPolicy)
	return s, key, err
}

// OpenRemote looks up s3://BUCKET/KEY, and needs no right to list the bucket. An object that is missing or
// forbidden matches invalid.Err, and fs.ErrNotExist or fs.ErrPermission.
func OpenRemote(ctx context.Context, address string) (*Remote, error) {
	s, key, err := connectFor(ctx, address)
	if err != nil {
		return nil, err
	}
	r := &Remote{s: s, key: key}
	if key == "" {
		return nil, invalid.Errorf("%s names no object; write s3://BUCKET/KEY", address)
	}
	err = s.briefly(ctx, func(ctx context.Context, client *minio.Client) error {
		return s.unmask(ctx, client, key, func() (err error) {
			r.info, err = client.StatObject(ctx, s.name, key, minio.StatObjectOptions{})
			return err
		})
	})
	switch status := answerIn(err).StatusCode; {
	case err == nil:
		return r, nil
	case status == http.StatusNotFound:
		return nil, invalid.Errorf("cannot read %s: %w; check the address, and end it with / if it is a prefix", address, fs.ErrNotExist)
	case status == http.StatusForbidden && s.keys == nil:
		return nil, invalid.Errorf("cannot read %s without credentials: %w; check the address, or %s",
			address, fs.ErrPermission, howToSignIn)
	case status == http.StatusForbidden:
		return nil, invalid.Errorf("cannot read %s: %w; check the address, and that the keys, profile or role may read it",
			address, fs.ErrPermission)
	}
	return nil, cmp.Or(ctx.Err(), s.explain(err))
}

// ListRemote returns, sorted, the addresses that start with s3://BUCKET/PREFIX, but for folder markers.
func ListRemote(ctx context.Context, address string) (found []string, err error) {
	s, prefix, err := connectFor(ctx, address)
	if err != nil {
		return nil, err
	}
	s.prefix = prefix
	if err := s.probe(ctx); err != nil {
		return nil, cmp.Or(ctx.Err(), s.explain(err))
	}
	objects, err := s.listKeys(ctx, prefix)
	if err != nil {
		return nil, fmt.Errorf("list %s: %w", address, err)
	}
	for _, o := range objects {
		if !strings.HasSuffix(o.Name, "/") {
			found = append(found, address[:len("s3://")]+s.name+"/"+o.Name)
		}
	}
	slices.Sort(found)
	return found, nil
}

func (r *Remote) String() string { return "s3://" + r.s.name + "/" + r.key }

// Size returns the object's length in bytes.
func (r *Remote) Size() int64 { return r.info.Size }

// Version returns text that changes when the object does. An ETag need not be a hash, so the address is part of it.
func (r *Remote) Version() string {
	return fmt.Sprintf("%s %q %q %q %d", r.s.client.Load().EndpointURL(), r, r.info.VersionID, r.info.ETag, r.info.Size)
}

// fetch fills p from offset, unless the object has been replaced.
func (r *Remote) fetch(ctx context.Context, p []byte, offset int64) error {
	var options minio.GetObjectOptions
	if err := errors.Join(options.SetRange(offset, offset+int64(len(p))-1), options.SetMatchETag(r.info.ETag)); err != nil {
		return err
	}
	replaced := false
	err := r.s.do(ctx, func(client *minio.Client) error {
		body, info, _, err := minio.Core{Client: client}.GetObject(ctx, r.s.name, r.key, options)
		if err != nil {
			return err
		}
		defer body.Close()
		// Not every server honours If-Match.
		replaced = info.ETag != r.info.ETag
		if !replaced {
			_, err = io.ReadFull(body, p)
		}
		return err
	})
	gone := []int{http.StatusPreconditionFailed, http.StatusNotFound, http.StatusRequestedRangeNotSatisfiable}
	if replaced || slices.Contains(gone, answerIn(err).StatusCode) {
		return fmt.Errorf("%s changed while it was being read; run again once it is written", r)
	}
	if err != nil {
		return fmt.Errorf("read %s: %w", r, err)
	}
	return nil
}

// Reader returns the object's bytes for as long as ctx lasts. It is safe for concurrent use.
func (r *Remote) Reader(ctx context.Context) io.ReaderAt {
	return io.NewSectionReader(&blockCache{Remote: r, ctx: ctx}, 0, r.Size())
}

type blockCache struct {
	*Remote
	ctx context.Context

	mu     sync.Mutex
	blocks []*block // the last used comes last
}

type block struct {
	index int64
	data  func() ([]byte, error)
}

// ReadAt takes a range within the object.
func (c *blockCache) ReadAt(p []byte, offset int64) (n int, err error) {
	for n < len(p) {
		at := offset + int64(n)
		data, err := c.use(at / blockBytes).data()
		if err != nil {
			return n, err
		}
		n += copy(p[n:], data[at%blockBytes:])
	}
	return n, nil
}

func (c *blockCache) use(index int64) *block {
	c.mu.Lock()
	defer c.mu.Unlock()
	if last := len(c.blocks) - 1; last >= 0 && c.blocks[last].index == index {
		return c.blocks[last]
	}
	if c.find(index-1) >= 0 {
		for next := index + 1; next <= index+aheadBlocks && next*blockBytes < c.Size(); next++ {
			if c.find(next) < 0 {
				b := c.renew(next)
				go func() { _, _ = b.data() }() // whoever needs the block gets the error
			}
		}
	}
	return c.renew(index)
}

func (c *blockCache) find(index int64) int {
	return slices.IndexFunc(c.blocks, func(b *block) bool { return b.index == index })
}

// renew makes a block the last used.
func (c *blockCache) renew(index int64) *block {
	b := &block{index, sync.OnceValues(func() ([]byte, error) {
		data := make([]byte, min(blockBytes, c.Size()-index*blockBytes))
		return data, c.fetch(c.ctx, data, index*blockBytes)
	})}
	if at := c.find(index); at >= 0 {
		b = c.blocks[at]
		c.blocks = slices.Delete(c.blocks, at, at+1)
	} else if len(c.blocks) == keptBlocks {
		c.blocks = slices.Delete(c.blocks, 0, 1)
	}
	c.blocks = append(c.blocks, b)
	return b
}
