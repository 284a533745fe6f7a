package par

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
)

// A helper with nothing to do keeps watch for about 0.2 ms before it ends. Waking a sleeping
// thread takes longer than many of an iteration's loops do.
const yields, looksPerYield = 256, 1024

// threads hands a pool's spare threads to its open loops.
type threads struct {
	mu    sync.Mutex
	open  []*loop // oldest first
	spare int
	// owed is how many lenders are waiting for a thread. They come before any loop.
	owed   int
	repaid sync.Cond
	// watching is how many helpers have no loop, and so no thread.
	watching int
	// changes tells them when to look again.
	changes atomic.Uint64
	// crowded is set for more threads than CPUs, where keeping watch would hold up work.
	crowded bool
}

// post offers a loop to the helpers.
func (t *threads) post(l *loop) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.open = append(t.open, l)
	t.staff(0)
}

// withdraw ends the offer, and reports whether any helper is still in the loop.
func (t *threads) withdraw(l *loop) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.open = slices.DeleteFunc(t.open, func(other *loop) bool { return other == l })
	return l.helping > 0
}

// lend makes the caller's thread spare until wait returns. A helper keeps it awake.
func (t *threads) lend(wait func()) {
	t.mu.Lock()
	t.release()
	t.staff(1)
	t.mu.Unlock()
	wait()
	t.mu.Lock()
	defer t.mu.Unlock()
	for t.owed++; t.spare == 0; {
		t.repaid.Wait()
	}
	t.owed--
	t.spare--
	t.changes.Add(1)
}

func (t *threads) release() {
	t.spare++
	t.repaid.Signal()
}

func (t *threads) free() int { return t.spare - t.owed }

// staff starts helpers until every vacancy has one, with some extra, or every free thread has.
func (t *threads) staff(extra int) {
	wanted := extra
	for _, l := range t.open {
		wanted += l.vacancies()
	}
	for ; t.watching < min(wanted, t.free()); t.watching++ {
		go t.help()
	}
	t.changes.Add(1)
}

func (t *threads) help() {
	t.mu.Lock()
	defer func() {
		t.watching--
		t.mu.Unlock()
	}()
	for t.watching <= t.free() {
		if i := slices.IndexFunc(t.open, func(l *loop) bool { return l.vacancies() > 0 }); i >= 0 {
			t.join(t.open[i])
		} else if t.crowded || !t.watch() {
			break
		}
	}
}

// join works in a loop until it has no index left. It lets go of the lock meanwhile.
func (t *threads) join(l *loop) {
	t.watching--
	t.spare--
	l.helping++
	l.helpers.Add(1)
	t.mu.Unlock()
	defer func() {
		t.mu.Lock()
		t.watching++
		t.release()
		l.helping--
		l.helpers.Done()
	}()
	l.drainFrom(l.claim())
}

// watch lets go of the lock for a while, and reports whether anything changed.
func (t *threads) watch() bool {
	seen := t.changes.Load()
	t.mu.Unlock()
	for look := 0; look < yields*looksPerYield && t.changes.Load() == seen; look++ {
		if look%looksPerYield == 0 {
			runtime.Gosched()
		}
	}
	t.mu.Lock()
	return t.changes.Load() != seen
}
