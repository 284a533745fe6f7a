package worker

import (
	"cmp"
	"fmt"
	"log/slog"
	"math"
	"os"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/dustin/go-humanize"

	"github.com/sneq/sneq/internal/invalid"
	"github.com/sneq/sneq/internal/storage/store"
)

// Limits bound what a worker holds. Past them it reads shards again, so they never change a map.
type Limits struct {
	// Memory is the bytes to keep to, or 0 for DefaultMemory. Cached shards may take three quarters,
	// and the rest is for the tasks in hand. Go's own memory limit is left to the caller.
	Memory int64
	// CacheSize bounds the copies on disk of shards from an S3 store, and 0 keeps none.
	CacheSize int64
	// CacheDir is their folder, by default the system's temporary one.
	CacheDir string
}

// machineMemory is the container's limit, or else the machine's memory, or else no limit.
var machineMemory = sync.OnceValue(func() int64 {
	least := uint64(math.MaxInt64)
	for _, source := range []memlimit.Provider{memlimit.FromCgroup, memlimit.FromSystem} {
		if bytes, err := source(); err == nil {
			least = min(least, bytes)
		}
	}
	return int64(least)
})

// DefaultMemory returns nine tenths of the container's memory limit, or else of the machine's memory.
func DefaultMemory() int64 { return machineMemory() / 10 * 9 }

func cacheShare(memory int64) int64 { return cmp.Or(memory, DefaultMemory()) / 4 * 3 }

// Limit sets an executor's limits, before it has any work. It tells log when they cost time.
func (l *Local) Limit(limits Limits, log *slog.Logger) error {
	if limits.Memory < 0 || limits.CacheSize < 0 {
		return invalid.Errorf("--memory and --cache-size cannot be negative")
	}
	share := cacheShare(limits.Memory)
	l.cache.mu.Lock()
	l.cache.limit = share
	l.cache.mu.Unlock()
	l.cache.full = sync.OnceFunc(func() {
		l.cache.mu.Lock()
		size := share - l.cache.withheld
		l.cache.mu.Unlock()
		log.Warn("some shards do not fit in memory and are read again each time; more --memory or more workers would be faster",
			"cache", humanize.Bytes(uint64(size)))
	})
	if limits.CacheSize == 0 || !store.IsS3(l.store) {
		return nil
	}
	l.disk = &disk{boundedCache: newBoundedCache(limits.CacheSize), folder: cmp.Or(limits.CacheDir, os.TempDir()), log: log}
	if limits.CacheDir == "" {
		return nil
	}
	trial, err := l.disk.create(0)
	if err != nil {
		return invalid.Errorf("--cache-dir %s cannot take files (%w); give another folder, or --cache-size 0", limits.CacheDir, err)
	}
	return trial.Close()
}

// CapCache holds the cached shards to a size below their share, for work that needs more than the rest.
func (l *Local) CapCache(bytes int64) { l.cache.capAt(bytes) }

// fits refuses a table that the machine could never hold, since a failed allocation ends the process.
func fits(rows, rowBytes int) error {
	if bytes := int64(rows) * int64(rowBytes); bytes > machineMemory() {
		return fmt.Errorf("the task needs %s at once, and this machine has %s",
			humanize.Bytes(uint64(bytes)), humanize.Bytes(uint64(machineMemory())))
	}
	return nil
}
