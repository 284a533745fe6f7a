package par

import (
	"errors"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
)

func TestRangesCoverEachIndexOnce(t *testing.T) {
	for _, threads := range []int{-1, 1, 2, 7} {
		for _, n := range []int{0, 1, 9, 10, 11, 1000} {
			visits := make([]int, n)
			NewPool(threads).Ranges(n, 10, func(i, lo, hi int) {
				if lo != 10*i || hi <= lo || hi > lo+10 {
					t.Errorf("range %d of %d items is [%d, %d)", i, n, lo, hi)
				}
				for j := lo; j < hi; j++ {
					visits[j]++
				}
			})
			if !slices.Equal(visits, slices.Repeat([]int{1}, n)) {
				t.Errorf("%d threads visited %d items so many times: %v", threads, n, visits)
			}
		}
	}
}

func TestNestedLoopsStayWithinThePool(t *testing.T) {
	p := NewPool(3)
	var running, leaves atomic.Int64
	var nest func(depth int)
	nest = func(depth int) {
		if depth > 0 {
			p.For(4, func(int) { nest(depth - 1) })
			return
		}
		if n := running.Add(1); n > 3 {
			t.Errorf("%d bodies ran at once", n)
		}
		runtime.Gosched()
		running.Add(-1)
		leaves.Add(1)
	}
	nest(6)
	if leaves.Load() != 4096 || p.threads.spare != 2 {
		t.Errorf("%d of 4096 bodies ran, and %d of 2 threads came back", leaves.Load(), p.threads.spare)
	}
}

// meet returns a body that ends only once n of them are running. synctest fails a test that deadlocks.
func meet(n int) func(int) {
	var all sync.WaitGroup
	all.Add(n)
	return func(int) {
		all.Done()
		all.Wait()
	}
}

func TestAThreadThatIsDoneHelpsTheOthers(t *testing.T) {
	for last := range 3 {
		synctest.Test(t, func(*testing.T) {
			p, together := NewPool(3), meet(3)
			p.For(3, func(i int) {
				together(i)
				if i == last {
					p.For(3, meet(3))
				}
			})
		})
	}
}

func TestALoopWhoseBodiesLendHasNoMoreInHandThanThreads(t *testing.T) {
	for _, threads := range []int{1, 2, 5} {
		synctest.Test(t, func(t *testing.T) {
			p, loaded := NewPool(threads), make(chan struct{})
			var started atomic.Int64
			go p.For(30, func(int) {
				started.Add(1)
				p.Lend(func() { <-loaded })
			})
			synctest.Wait()
			if n := int(started.Load()); n != threads {
				t.Errorf("%d threads had %d bodies in hand", threads, n)
			}
			close(loaded)
			synctest.Wait()
			if started.Load() != 30 {
				t.Errorf("%d threads ran %d of 30 bodies", threads, started.Load())
			}
		})
	}
}

func TestAPanicReachesTheCallerAndFreesTheThreads(t *testing.T) {
	for culprit := range 3 {
		synctest.Test(t, func(t *testing.T) {
			p, together := NewPool(3), meet(3)
			defer func() {
				if cause := recover(); cause != culprit {
					t.Errorf("recovered %v, want %v", cause, culprit)
				}
				p.For(3, meet(3))
			}()
			p.For(3, func(i int) {
				together(i)
				if i == culprit {
					panic(i)
				}
			})
		})
	}
}

func TestTryStopsAtAFailure(t *testing.T) {
	failure := errors.New("failure")
	for _, threads := range []int{1, 4} {
		var started atomic.Int64
		err := NewPool(threads).Try(1000, func(int) error {
			if started.Add(1) > 5 {
				return failure
			}
			return nil
		})
		if !errors.Is(err, failure) || int(started.Load()) > 5+threads {
			t.Errorf("%d threads started %d bodies and returned %v", threads, started.Load(), err)
		}
		if err := NewPool(threads).Try(10, func(int) error { return nil }); err != nil {
			t.Error(err)
		}
	}
}

func TestResizeReusesMemoryThatFits(t *testing.T) {
	s := make([]int, 2, 10)
	if fits := Resize(s, 10); len(fits) != 10 || &fits[0] != &s[0] {
		t.Error("10 items did not reuse a capacity of 10")
	}
	if got := len(Resize(s, 11)); got != 11 {
		t.Errorf("the length is %d, want 11", got)
	}
}

func TestScratchLendsAValueToOneUserAtATime(t *testing.T) {
	var s Scratch[int]
	s.Put(s.Get())
	if a, b := s.Get(), s.Get(); a == nil || b == nil || a == b {
		t.Errorf("got %p and %p", a, b)
	}
}
