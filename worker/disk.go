package worker

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"sync/atomic"
	"time"

	"github.com/sneq/sneq/internal/storage/shard"
	"github.com/sneq/sneq/internal/storage/store"
	"github.com/sneq/sneq/internal/storage/temp"
)

// diskRest is how long the disk is left alone after it fails to take a copy.
const diskRest = time.Minute

var diskCopies = &class{idle: 10 * time.Minute}

// A disk keeps copies of the shards that a worker reads from its store more than once. Only sound
// shards are copied, and a name always stands for the same bytes, so a copy is never out of date.
type disk struct {
	*boundedCache
	folder string
	log    *slog.Logger
	failed atomic.Pointer[time.Time]
}

// A diskCopy is an open file that goes when it is closed, so that even a worker that is killed leaves nothing behind.
type diskCopy struct {
	*os.File
	size int
}

func (d *disk) create(size int) (*diskCopy, error) {
	if err := os.MkdirAll(d.folder, 0o700); err != nil {
		return nil, err
	}
	file, err := temp.Unnamed(d.folder, "sneq-shard-")
	if err != nil {
		return nil, err
	}
	return &diskCopy{file, size}, nil
}

func (c *diskCopy) Bytes() int { return c.size }

// throughDisk is a store whose Get, which must be of a shard, tries a disk first.
type throughDisk struct {
	store.Store
	disk *disk
}

func (s throughDisk) Get(ctx context.Context, name string) ([]byte, error) {
	kept, before := s.disk.want(name)
	if c, ok := kept.(*diskCopy); ok {
		data := make([]byte, c.size)
		if _, err := c.ReadAt(data, 0); err == nil && shard.Sound(data) {
			return data, nil
		}
	}
	data, err := s.Store.Get(ctx, name)
	if err == nil && shard.Sound(data) {
		s.disk.keep(name, data, before)
	}
	return data, err
}

// keep copies a shard that was wanted before, if there is room. Of any other it notes only the time.
func (d *disk) keep(name string, data []byte, before time.Time) {
	d.offer(name, diskCopies, nil, before)
	if failed := d.failed.Load(); before.IsZero() || failed != nil && time.Since(*failed) < diskRest {
		return
	}
	c, err := d.create(len(data))
	if err == nil && !d.offer(name, diskCopies, c, before) {
		err = c.Close()
	} else if err == nil {
		_, err = c.Write(data)
	}
	if err != nil && !errors.Is(err, os.ErrClosed) { // closed means displaced meanwhile
		d.offer(name, diskCopies, nil, before)
		d.failed.Store(new(time.Now()))
		d.log.Warn("the disk cache cannot take a shard, so it is read from the store; check --cache-dir and --cache-size", "error", err)
	}
}
