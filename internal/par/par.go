// Package par shares a fixed number of threads among loops, which may nest.
//
// Which thread runs an index is not defined. Callers keep results repeatable by
// writing to a slot for each index and combining the slots in order.
package par

import (
	"sync"
	"sync/atomic"
)

// A Pool lends threads to loops. The goroutine that calls a loop counts as one of them.
type Pool struct {
	threads int
	spare   chan struct{}
}

// NewPool returns a pool of at least one thread.
func NewPool(threads int) *Pool {
	p := &Pool{threads: max(threads, 1)}
	p.spare = make(chan struct{}, 1<<30) // empty elements take no memory, and a send never blocks
	for range p.threads - 1 {
		p.spare <- struct{}{}
	}
	return p
}

// Threads returns the size of the pool.
func (p *Pool) Threads() int { return p.threads }

// For calls body for each index below n, on the caller's thread and on any that
// are or become spare. A panic in body is raised again in the caller.
func (p *Pool) For(n int, body func(i int)) {
	if n <= 1 || p.threads == 1 {
		for i := range n {
			body(i)
		}
		return
	}
	var (
		next     atomic.Int64
		busy     atomic.Int64
		helpers  sync.WaitGroup
		panicked atomic.Pointer[any]
	)
	drain := func() {
		defer func() {
			if cause := recover(); cause != nil {
				panicked.Store(&cause)
				next.Store(int64(n))
			}
		}()
		for i := next.Add(1) - 1; i < int64(n); i = next.Add(1) - 1 {
			body(int(i))
		}
	}
	drained := make(chan struct{})
	for range min(n, p.threads) - 1 {
		helpers.Go(func() {
			select {
			case <-p.spare:
				busy.Add(1)
				drain()
				busy.Add(-1)
				p.spare <- struct{}{}
			case <-drained:
			}
		})
	}
	drain()
	close(drained)
	if busy.Load() > 0 {
		p.Lend(helpers.Wait) // to the loops nested in the last indices
	} else {
		helpers.Wait()
	}
	if cause := panicked.Load(); cause != nil {
		panic(*cause)
	}
}

// Lend lets loops have the caller's thread while it waits. A body that waits for another must use it,
// or it may sit on the very thread that the other needs.
func (p *Pool) Lend(wait func()) {
	p.spare <- struct{}{}
	wait()
	<-p.spare
}

// Try is For with a body that can fail. It starts no index after a failure, and returns the first.
func (p *Pool) Try(n int, body func(i int) error) error {
	var failure atomic.Pointer[error]
	p.For(n, func(i int) {
		if failure.Load() != nil {
			return
		}
		if err := body(i); err != nil {
			failure.CompareAndSwap(nil, &err)
		}
	})
	if err := failure.Load(); err != nil {
		return *err
	}
	return nil
}

// Ranges cuts [0, n) into Count(n, size) ranges and calls body for each, with its index.
func (p *Pool) Ranges(n, size int, body func(i, lo, hi int)) {
	p.For(Count(n, size), func(i int) { body(i, i*size, min((i+1)*size, n)) })
}

// Count returns how many ranges of the given size cover n items.
func Count(n, size int) int { return (n + size - 1) / size }

// Scratch recycles the working memory of loop bodies. Its zero value is ready to use.
type Scratch[T any] struct{ pool sync.Pool }

// Get returns a value that was Put, or else a zero one.
func (s *Scratch[T]) Get() *T {
	if v, ok := s.pool.Get().(*T); ok {
		return v
	}
	return new(T)
}

// Put hands a value back.
func (s *Scratch[T]) Put(v *T) { s.pool.Put(v) }

// Resize returns a slice of length n with undefined contents, in s's memory if it fits.
func Resize[T any](s []T, n int) []T {
	if n <= cap(s) {
		return s[:n]
	}
	return make([]T, n, n+n/8)
}
