package shard

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"

	"github.com/sneq/sneq/internal/numeric/par"
	"github.com/sneq/sneq/internal/storage/store"
)

const (
	// peekBytes holds any shard's seal and footer, and most JSON objects.
	peekBytes = 2048
	// peeks is how many objects are read at once.
	peeks = 8
)

// Written returns those of some objects whose bytes show that sneq wrote them: sealed shards, and checksummed JSON.
// That takes one small read of each, and a second for JSON that is long.
func Written(ctx context.Context, from store.Store, objects []store.Object) (written []store.Object, err error) {
	proven := make([]bool, len(objects))
	err = par.NewPool(peeks).Try(len(objects), func(i int) (err error) {
		switch path.Ext(objects[i].Name) {
		case ".arrow":
			proven[i], err = endsSealed(ctx, from, objects[i])
		case ".json":
			proven[i], err = PeekJSON(ctx, from, objects[i].Name, new(json.RawMessage))
		}
		return err
	})
	for i, object := range objects {
		if proven[i] {
			written = append(written, object)
		}
	}
	return written, err
}

// endsSealed looks for the seal as well as the kind, since a table that another program saves from a shard keeps the kind.
func endsSealed(ctx context.Context, from store.Store, object store.Object) (bool, error) {
	tail, err := from.GetRange(ctx, object.Name, max(object.Size-peekBytes, 0), peekBytes)
	if errors.Is(err, store.ErrNotFound) {
		return false, nil
	}
	footer := footerStart(tail)
	if err != nil || footer < sealSize {
		return false, err
	}
	return bytes.HasPrefix(tail[footer-sealSize:], []byte(sealMagic)) && bytes.Contains(tail[footer:], []byte(kindKey)), nil
}

// PeekJSON is GetJSON for an object that may be missing, corrupt or another program's, of which it reads only the start.
// It reports whether the object is sound, and then fills as much of value as fits.
func PeekJSON(ctx context.Context, from store.Store, name string, value any) (bool, error) {
	data, err := from.GetRange(ctx, name, 0, peekBytes)
	if len(data) == peekBytes && bytes.HasPrefix(data, fmt.Appendf(nil, `{"format":%d,"crc32c":`, Format)) {
		data, err = from.Get(ctx, name)
	}
	if errors.Is(err, store.ErrNotFound) {
		return false, nil
	}
	var e struct{ Body json.RawMessage }
	if err != nil || json.Unmarshal(data, &e) != nil || !bytes.Equal(data, envelop(e.Body)) {
		return false, err
	}
	_ = json.Unmarshal(e.Body, value)
	return true, nil
}
