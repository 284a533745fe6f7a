package coordinator

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/sneq/sneq/internal/storage/store"
)

// checkRoom warns, once, if the store's disk looks too small for a stage that is about to be built
// and those after it. It does not refuse, since the sizes are estimates and a full store resumes.
func (r *run) checkRoom(first *stage) {
	free, known := store.Free(r.Store)
	at := slices.Index(r.stages, first)
	if !known || at < 0 || r.cramped {
		return
	}
	var kept, scratch int64
	for _, s := range r.stages[at:] {
		kept, scratch = kept+s.disk, max(scratch, s.scratchDisk)
	}
	if r.cramped = kept+scratch > free; r.cramped {
		r.Log.Warn(fmt.Sprintf("the job may need %s more in %s, which has %s free; make room, or name another --store",
			humanize.Bytes(uint64(kept+scratch)), r.Store, humanize.Bytes(uint64(free))))
	}
}
