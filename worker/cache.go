package worker

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"
)

// A cache keeps values that are costly to load. It drops the least recently used to stay within a
// size, and any that lie idle, so a worker between jobs holds nothing.
type cache struct {
	limit int
	stop  chan struct{}

	mu      sync.Mutex
	entries map[string]*entry
	bytes   int
}

type sized interface{ Bytes() int }

type entry struct {
	loaded chan struct{}
	value  sized // nil until loaded, and for good if loading failed
	used   time.Time
}

func newCache(limit int, idle time.Duration) *cache {
	c := &cache{limit: limit, stop: make(chan struct{}), entries: map[string]*entry{}}
	go func() {
		for sweeps := time.Tick(idle / 4); ; {
			select {
			case now := <-sweeps:
				c.mu.Lock()
				c.evict(now.Add(-idle))
				c.mu.Unlock()
			case <-c.stop:
				return
			}
		}
	}()
	return c
}

func (c *cache) close() { close(c.stop) }

// cached returns the value for a key. Callers that want one at the same time share a load,
// and if it fails, each of the others tries for itself.
func cached[T sized](ctx context.Context, c *cache, key string, load func() (T, error)) (value T, err error) {
	for {
		c.mu.Lock()
		e, found := c.entries[key]
		if !found {
			e = &entry{loaded: make(chan struct{})}
			c.entries[key] = e
		}
		e.used = time.Now()
		c.mu.Unlock()

		if !found {
			var loaded sized
			defer func() { c.finish(key, e, loaded) }()
			if value, err = load(); err == nil {
				loaded = value
			}
			return value, err
		}
		select {
		case <-e.loaded:
			if e.value != nil {
				return e.value.(T), nil
			}
		case <-ctx.Done():
			return value, ctx.Err()
		}
	}
}

func (c *cache) finish(key string, e *entry, value sized) {
	c.mu.Lock()
	defer c.mu.Unlock()
	defer close(e.loaded)
	if value == nil {
		delete(c.entries, key)
		return
	}
	e.value, e.used = value, time.Now()
	if c.bytes += value.Bytes(); c.bytes > c.limit {
		c.evict(time.Time{})
	}
}

// dropOthers drops the loaded entries outside a prefix that were last used before a time.
func (c *cache) dropOthers(prefix string, before time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for key, e := range c.entries {
		if e.value != nil && e.used.Before(before) && !strings.HasPrefix(key, prefix) {
			c.bytes -= e.value.Bytes()
			delete(c.entries, key)
		}
	}
}

// evict drops loaded entries, oldest first, while the cache is too large or they were last used before a time.
func (c *cache) evict(before time.Time) {
	keys := slices.SortedFunc(maps.Keys(c.entries), func(a, b string) int { return c.entries[a].used.Compare(c.entries[b].used) })
	for _, key := range keys {
		if e := c.entries[key]; e.value != nil && (c.bytes > c.limit || e.used.Before(before)) {
			c.bytes -= e.value.Bytes()
			delete(c.entries, key)
		}
	}
}
