package store

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/minio/minio-go/v7"
)

const (
	// partSize is large so that nearly every object goes up in one request. Parts are not buffered.
	partSize = 512 << 20
	// pastAnyEnd is larger than any object, and small enough for servers to add two of.
	pastAnyEnd = 1 << 60
)

// s3 stores each object under a prefix of a bucket.
type s3 struct {
	client   *minio.Client
	bucket   string
	prefix   string // empty, or ends in a slash
	patience patience
}

func (s *s3) String() string { return strings.TrimSuffix("s3://"+s.bucket+"/"+s.prefix, "/") }

func (s *s3) Put(ctx context.Context, name string, data []byte) error {
	if err := checkName(name); err != nil {
		return err
	}
	err := s.patience.retry(ctx, func() error { return s.put(ctx, name, data, minio.PutObjectOptions{}) })
	return failure(s, "write", name, err)
}

// put makes one attempt.
func (s *s3) put(ctx context.Context, name string, data []byte, options minio.PutObjectOptions) error {
	// Objects carry their own checksum, so hashing them again would only cost time.
	options.DisableContentSha256 = true
	options.PartSize = partSize
	_, err := s.client.PutObject(ctx, s.bucket, s.prefix+name, bytes.NewReader(data), int64(len(data)), options)
	return err
}

func (s *s3) Get(ctx context.Context, name string) ([]byte, error) {
	if err := checkName(name); err != nil {
		return nil, err
	}
	return s.get(ctx, name, "")
}

func (s *s3) GetRange(ctx context.Context, name string, offset, length int64) ([]byte, error) {
	if err := checkRange(name, offset, length); err != nil {
		return nil, err
	}
	// HTTP has no empty range, so a length of zero asks for a byte and drops it.
	first := min(offset, pastAnyEnd)
	last := first + min(max(length, 1), pastAnyEnd) - 1
	data, err := s.get(ctx, name, fmt.Sprintf("bytes=%d-%d", first, last))
	return data[:min(length, int64(len(data)))], err
}

// get reads an object, or the part of it that an HTTP range names.
func (s *s3) get(ctx context.Context, name, byteRange string) ([]byte, error) {
	var options minio.GetObjectOptions
	if byteRange != "" {
		options.Set("Range", byteRange)
	}
	var data []byte
	err := s.patience.retry(ctx, func() error {
		// Core makes exactly one request, and gives the size before the body.
		body, info, _, err := minio.Core{Client: s.client}.GetObject(ctx, s.bucket, s.prefix+name, options)
		if err != nil {
			return err
		}
		defer body.Close()
		if info.Size < 0 { // a proxy may leave the length out
			data, err = io.ReadAll(body)
			return err
		}
		data = make([]byte, info.Size)
		_, err = io.ReadFull(body, data)
		return err
	})
	switch answer := answerIn(err); {
	case err == nil:
		return data, nil
	case answer.StatusCode == http.StatusRequestedRangeNotSatisfiable:
		return []byte{}, nil
	case answer.Code == minio.NoSuchKey:
		err = ErrNotFound
	}
	return nil, failure(s, "read", name, err)
}

func (s *s3) List(ctx context.Context, prefix string) ([]Object, error) {
	if err := checkPrefix(prefix); err != nil {
		return nil, err
	}
	found, err := s.listKeys(ctx, s.prefix+prefix)
	if err != nil {
		return nil, failure(s, "list", prefix, err)
	}
	var objects []Object
	for _, o := range found {
		// Other tools leave keys that are not objects of ours, such as folder markers.
		if o.Name = strings.TrimPrefix(o.Name, s.prefix); validName(o.Name) {
			objects = append(objects, o)
		}
	}
	sortByName(objects)
	return objects, nil
}

// listKeys returns the objects whose whole keys start with prefix.
func (s *s3) listKeys(ctx context.Context, prefix string) (objects []Object, err error) {
	err = s.patience.retry(ctx, func() error {
		objects = nil
		for info := range s.client.ListObjectsIter(ctx, s.bucket, minio.ListObjectsOptions{Prefix: prefix, Recursive: true}) {
			if info.Err != nil {
				return info.Err
			}
			objects = append(objects, Object{info.Key, info.Size, info.LastModified})
		}
		return ctx.Err() // a cancelled listing just stops
	})
	return objects, err
}

func (s *s3) Delete(ctx context.Context, name string) error {
	if err := checkName(name); err != nil {
		return err
	}
	err := s.patience.retry(ctx, func() error {
		return s.client.RemoveObject(ctx, s.bucket, s.prefix+name, minio.RemoveObjectOptions{})
	})
	if answerIn(err).Code == minio.NoSuchKey {
		return nil
	}
	return failure(s, "delete", name, err)
}
