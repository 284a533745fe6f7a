package scheduler

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/sneq/sneq/internal/cluster/queue"
)

func TestPlacementIsEvenAndMovesFewBlocks(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		p, workers := newPlacement(1+random.IntN(100)), []queue.Peer{}
		rebalance := func() {
			p.balance(workers)
			copy(p.holder, p.target)
		}
		for step := range 20 {
			before, changed := slices.Clone(p.holder), fmt.Sprint("w", step)
			if i := random.IntN(len(workers) + 1); len(workers) > 1 && i < len(workers) && random.IntN(2) == 0 {
				changed = workers[i].ID
				workers = slices.Delete(workers, i, i+1)
				p.lose(changed)
			} else {
				workers = slices.Insert(workers, i, queue.Peer{ID: changed, Threads: 1 + random.IntN(4)})
			}
			rebalance()
			count := map[string]int{}
			for block, now := range p.holder {
				count[now]++
				if now == "" || now != before[block] && now != changed && before[block] != changed {
					t.Fatalf("seed %d: %s came or went, and block %d moved from %q to %q", seed, changed, block, before[block], now)
				}
			}
			for _, a := range workers {
				for _, b := range workers {
					if count[a.ID]*b.Threads > (count[b.ID]+1)*a.Threads {
						t.Fatalf("seed %d: %v have %v", seed, workers, count)
					}
				}
			}
		}

		// NATS restarts, and the workers come back one at a time.
		before := slices.Clone(p.holder)
		for _, w := range workers {
			p.lose(w.ID)
		}
		for back := range len(workers) + 1 {
			p.balance(workers[:back])
		}
		if !slices.Equal(p.target, before) {
			t.Fatalf("seed %d: an outage moved %v to %v", seed, before, p.target)
		}
	}
}
