package sne

import (
	"context"

	"github.com/sneq/sneq/internal/storage/cache"
	"github.com/sneq/sneq/internal/storage/store"
)

// A CacheEntry is one stage's results in a store: its Stage, Bytes, LastUse and Source, and the
// perplexities that it serves.
type CacheEntry = cache.Entry

// A PrunePolicy picks entries that are OlderThan a time, or the least recently used beyond MaxBytes.
// With DryRun they are only listed.
type PrunePolicy = cache.Policy

// Pruned has the Entries that PruneCache deleted, and the bytes that it Freed and Kept.
type Pruned = cache.Pruned

// ListCache returns the entries of an Options.Store, least recently used first.
func ListCache(ctx context.Context, location string) ([]CacheEntry, error) {
	s, err := store.Open(ctx, location)
	if err != nil {
		return nil, err
	}
	return cache.List(ctx, s)
}

// PruneCache deletes entries of an Options.Store. It keeps those that running jobs use.
func PruneCache(ctx context.Context, location string, p PrunePolicy) (Pruned, error) {
	s, err := store.Open(ctx, location)
	if err != nil {
		return Pruned{}, err
	}
	return cache.Prune(ctx, s, p)
}
