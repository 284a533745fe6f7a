package shard

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"

	"github.com/sneq/sneq/internal/storage/store"
)

// Format is the version of the store's layout. It is part of every key.
const Format = 1

// ManifestName is the object, within an entry, that is written last and marks it complete.
const ManifestName = "manifest.json"

// A Manifest says how an entry was made, and what was found.
type Manifest struct {
	Recipe Recipe `json:"recipe"`
	// Facts is a pointer to the stage's own findings.
	Facts any `json:"facts"`
}

// A Recipe is everything that decides an entry's bytes.
type Recipe struct {
	Stage   string `json:"stage"`
	Version int    `json:"version"`
	// Kernels is empty for a stage that computes nothing.
	Kernels string `json:"kernels,omitempty"`
	// Inputs are the keys of what the stage reads.
	Inputs  []string `json:"inputs"`
	Options any      `json:"options"`
}

// Key returns the hash of the recipe, which begins with its Lineage.
func (r Recipe) Key() string { return r.Lineage() + digest([]any{Format, r})[:24] }

// Lineage is shared by the recipes that have the same inputs, so a listing finds an entry's siblings.
func (r Recipe) Lineage() string { return digest(r.Inputs)[:8] }

func digest(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err) // options are checked to be finite before they come here
	}
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:])
}

// envelop puts the format and a checksum round a JSON value.
func envelop(body []byte) []byte {
	return fmt.Appendf(nil, `{"format":%d,"crc32c":%d,"body":%s}`+"\n", Format, crc32.Checksum(body, castagnoli), body)
}

// PutJSON writes a value as checksummed JSON.
func PutJSON(ctx context.Context, to store.Store, name string, value any) error {
	body, err := json.Marshal(value)
	if err != nil {
		return fmt.Errorf("encoding %s: %w", name, err)
	}
	return to.Put(ctx, name, envelop(body))
}

// GetJSON reads what PutJSON wrote. It returns a *Damaged if that is missing or corrupt.
func GetJSON(ctx context.Context, from store.Store, name string, value any) error {
	data, err := from.Get(ctx, name)
	return damaged(name, err, func() error {
		var e struct{ Body json.RawMessage }
		if err := json.Unmarshal(data, &e); err != nil {
			return err
		}
		if !bytes.Equal(data, envelop(e.Body)) {
			return errors.New("its checksum or format does not match")
		}
		return json.Unmarshal(e.Body, value)
	})
}
