package worker

import (
	"errors"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

type size int

func (s size) Bytes() int { return int(s) }

func TestCacheDropsTheOldestAndTheIdle(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, loaded := newCache(20, time.Minute), ""
		defer c.close()
		use := func(keys string) {
			for _, key := range keys {
				time.Sleep(time.Second)
				_, _ = cached(t.Context(), c, string(key), func() (size, error) {
					loaded += string(key)
					return 10, nil
				})
			}
		}
		use("abacab") // c pushes b out
		time.Sleep(2 * time.Minute)
		use("a")
		if loaded != "abcba" {
			t.Errorf("loaded %s", loaded)
		}
	})
}

func TestCacheSharesALoadButNotItsFailure(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, loads := newCache(20, time.Minute), 0
		defer c.close()
		got := make(chan size, 5)
		var callers sync.WaitGroup
		for range cap(got) {
			callers.Go(func() {
				value, err := cached(t.Context(), c, "a", func() (size, error) {
					time.Sleep(time.Second)
					if loads++; loads == 1 {
						return 0, errors.New("its caller was cancelled")
					}
					return 7, nil
				})
				if err == nil && value == 7 {
					got <- value
				}
			})
		}
		if callers.Wait(); loads != 2 || len(got) != 4 {
			t.Errorf("%d loads served %d callers", loads, len(got))
		}
	})
}
