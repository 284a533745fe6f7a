package scheduler

import (
	"cmp"
	"slices"

	"github.com/sneq/sneq/internal/cluster/queue"
)

// A share is a run of blocks, and a worker.
type share struct {
	worker     string
	first, end int
}

// sharesOf cuts a worker for each block into runs. It leaves out the blocks that have none.
func sharesOf(workers []string) (shares []share) {
	for block, worker := range workers {
		if block > 0 && worker != "" && worker == workers[block-1] {
			shares[len(shares)-1].end++
		} else if worker != "" {
			shares = append(shares, share{worker, block, block + 1})
		}
	}
	return shares
}

// A placement says which worker has each block of P. It is only a hint to the workers' caches, since
// any of them can answer for any block. But loading is slow, so as few blocks move as can.
type placement struct {
	// holder has loaded the block, and is asked for it until target has too.
	// former held it before being lost or set aside, and gets it back on returning.
	holder, target, former []string
}

func newPlacement(blocks int) placement {
	return placement{make([]string, blocks), make([]string, blocks), make([]string, blocks)}
}

// lose takes a worker's blocks from it.
func (p placement) lose(worker string) {
	for block, holder := range p.holder {
		if holder == worker {
			p.holder[block], p.former[block] = "", worker
		}
	}
}

// loaded hands a worker those blocks of a share that are still meant for it.
func (p placement) loaded(s share) {
	for block := s.first; block < s.end; block++ {
		if p.target[block] == s.worker {
			p.holder[block] = s.worker
			if p.former[block] == s.worker {
				p.former[block] = ""
			}
		}
	}
}

// balance sets the targets, so that each worker's blocks are in step with its threads.
func (p placement) balance(workers []queue.Peer) {
	count := map[string]int{}
	for _, w := range workers {
		count[w.ID] = 0
	}
	listed := func(worker string) bool { _, ok := count[worker]; return ok }
	unplaced := 0
	for block, target := range p.target {
		if listed(p.former[block]) {
			target = p.former[block]
		} else if !listed(target) {
			target = p.holder[block]
			if target != "" && !listed(target) {
				p.former[block] = target
			}
		}
		if listed(target) {
			count[target]++
		} else {
			target = ""
			unplaced++
		}
		p.target[block] = target
	}
	if len(workers) == 0 {
		return
	}

	// Each step gives a block to the worker that would finish it soonest.
	load := func(w queue.Peer, more int) float64 { return float64(count[w.ID]+more) / float64(max(w.Threads, 1)) }
	for ; ; unplaced-- {
		idlest := slices.MinFunc(workers, func(a, b queue.Peer) int { return cmp.Compare(load(a, 1), load(b, 1)) })
		if unplaced <= 0 {
			busiest := slices.MaxFunc(workers, func(a, b queue.Peer) int { return cmp.Compare(load(a, 0), load(b, 0)) })
			if load(idlest, 1) >= load(busiest, 0) {
				break
			}
			count[busiest.ID]--
		}
		count[idlest.ID]++
	}

	// A worker keeps the blocks that it holds, then those that it held, and then any that it was loading.
	kept := make([]bool, len(p.target))
	for _, claim := range [][]string{p.holder, p.former, p.target} {
		for block, target := range p.target {
			if !kept[block] && claim[block] == target && count[target] > 0 {
				kept[block] = true
				count[target]--
			}
		}
	}
	var free []int
	for block := range kept {
		if !kept[block] {
			free = append(free, block)
			if listed(p.former[block]) {
				p.former[block] = ""
			}
		}
	}
	for _, w := range workers {
		for _, block := range free[:count[w.ID]] {
			p.target[block] = w.ID
		}
		free = free[count[w.ID]:]
	}
}
