package cli

import (
	"cmp"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"sync/atomic"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/sneq/sneq/coordinator"
	"github.com/sneq/sneq/internal/invalid"
	"github.com/sneq/sneq/worker"
)

const (
	defaultCacheSize = 10 * humanize.GByte
	// leastMemory is about what the process needs with no data. Less is a size without its unit.
	leastMemory = 32 * humanize.MByte
	// smallGarbage is how much garbage is not worth collecting early.
	smallGarbage = 256 * humanize.MByte
	// leastGarbage keeps a small heap from being collected after every shard.
	leastGarbage = 64 * humanize.MByte
	// leastHeap is what Go takes any smaller heap to be, when it sets the next collection.
	leastHeap = 4 * humanize.MByte
)

func addMemoryFlag(cmd *cobra.Command, memory *size) {
	cmd.Flags().Var(memory, "memory", "keep to this `SIZE`, reading shards again if need be (default: 90% of the container's limit or the machine's memory)")
}

// workerLimits are a worker's flags for memory and disk.
type workerLimits struct {
	memory, cacheSize size
	cacheDir          string
}

func (l *workerLimits) add(cmd *cobra.Command) {
	addMemoryFlag(cmd, &l.memory)
	cmd.Flags().StringVar(&l.cacheDir, "cache-dir", "", "the `FOLDER` for copies of S3 shards that do not fit in memory (default: the temporary folder)")
	cmd.Flags().Var(&l.cacheSize, "cache-size", "the most disk for those copies, as a `SIZE`; 0 keeps none (default: "+humanize.Bytes(defaultCacheSize)+")")
}

func (l *workerLimits) apply() (worker.Limits, error) {
	memory, err := limitMemory(l.memory)
	return worker.Limits{Memory: memory, CacheDir: l.cacheDir, CacheSize: *cmp.Or(l.cacheSize.bytes, new(int64(defaultCacheSize)))}, err
}

var (
	processMemory atomic.Int64
	startPacing   = sync.OnceFunc(paceCollector)
)

// limitMemory holds the whole process to --memory, and returns its bytes.
func limitMemory(flag size) (int64, error) {
	memory := cmp.Or(*cmp.Or(flag.bytes, new(int64)), worker.DefaultMemory())
	if flag.bytes != nil && memory < leastMemory {
		return 0, invalid.Errorf("--memory is %s, and the least is %s; give a size with its unit, such as 8GB", humanize.Bytes(uint64(memory)), humanize.Bytes(leastMemory))
	}
	processMemory.Store(coordinator.SoftLimit(memory))
	startPacing()
	return memory, nil
}

// paceCollector sets the garbage collector for the heap as it is, now and after each collection.
// Go's own variables win where they are set.
func paceCollector() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	percent, limit := pacing(int64(live[0].Value.Uint64()), processMemory.Load())
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(percent)
	}
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(limit)
	}
	runtime.AddCleanup(new([64]byte), func(struct{}) { paceCollector() }, struct{}{})
}

// pacing returns GOGC and the soft limit for a live heap. Go would let the heap double, but a large one is
// mostly held shards, which have no pointers and cost little to mark. A limit that the live heap has
// passed would make the collector run without pause, so it gives way.
func pacing(live, memory int64) (percent int, limit int64) {
	heap := max(live, leastHeap)
	garbage := max(min(heap, smallGarbage), leastGarbage)
	return int(max(100*garbage/heap, 10)), max(memory, live+live/10+coordinator.SpareBytes)
}
