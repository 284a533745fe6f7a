package sne

import (
	"context"
	"os"
	"runtime"

	"github.com/sneq/sneq/internal/invalid"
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
type Pruned struct {
	Entries []CacheEntry `json:"entries"`
	Freed   int64        `json:"freed_bytes"`
	Kept    int64        `json:"kept_bytes"`
	// InUse counts the entries that would have gone, but for a running job.
	InUse int `json:"in_use"`
	// Note is set if what was deleted still takes space, as in a bucket that keeps old versions.
	Note string `json:"-"`
}

// DefaultStore returns the store that the command uses by default: sneq in the user's cache folder. It makes the folder,
// and closes it to other accounts, since it holds the values and ids of every input.
func DefaultStore() (string, error) {
	const private = 0o700
	location, err := store.DefaultLocation()
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(location, private); err != nil {
		return "", invalid.Errorf("cannot keep the store in %s (%w); name a folder that you can write to with --store", location, err)
	}
	info, err := os.Stat(location)
	// On Windows the cache folder is the user's alone, and modes mean nothing.
	if err == nil && info.Mode().Perm()&^private != 0 && runtime.GOOS != "windows" {
		err = os.Chmod(location, private)
	}
	if err != nil {
		return "", invalid.Errorf("cannot make the default store private (%w); give --store another folder, or this one to share it", err)
	}
	return location, nil
}

// StoreAddress returns an Options.Store in full, as jobs and workers report it.
func StoreAddress(ctx context.Context, location string) (string, error) {
	s, err := store.Open(ctx, location)
	if err != nil {
		return "", err
	}
	return s.String(), nil
}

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
	done, err := cache.Prune(ctx, s, p)
	pruned := Pruned{Entries: done.Entries, Freed: done.Freed, Kept: done.Kept, InUse: done.InUse}
	if !p.DryRun && done.Freed > 0 {
		pruned.Note = store.KeptNote(ctx, s)
	}
	return pruned, err
}
