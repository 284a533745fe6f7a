package scheduler

import (
	"maps"
	"slices"
	"time"

	"github.com/sneq/sneq/internal/cluster/queue/retry"
)

// lateBeats is how much lateness a worker may run up, in one round or in many, before it counts as slow.
const lateBeats = 5

// A clock times the calls for sums in one round. Loading is never timed.
type clock struct {
	began map[share]time.Time
	took  map[share]time.Duration
}

func (c *clock) start(s share) { c.began[s] = time.Now() }

func (c *clock) stop(s share, answered bool) {
	if answered {
		c.took[s] = time.Since(c.began[s])
	}
	delete(c.began, s)
}

// spent returns each worker's longest call so far, and the blocks that it was asked for.
func (c *clock) spent() (longest map[string]time.Duration, blocks map[string]int) {
	longest, blocks = map[string]time.Duration{}, map[string]int{}
	calls := maps.Clone(c.took)
	for s, began := range c.began {
		calls[s] = time.Since(began)
	}
	for s, d := range calls {
		longest[s.worker], blocks[s.worker] = max(longest[s.worker], d), blocks[s.worker]+s.end-s.first
	}
	return longest, blocks
}

// lateness returns how far each worker of a round is past what its blocks should take, and the pace
// that this goes by: the time for one block on one thread. That is the median of those that have
// answered, once half have, so a load that slows all alike makes none late. A lone worker is held to
// the pace of the last round in which it was on time.
func (c *forceScheduler) lateness(clock *clock) (late map[string]time.Duration, pace time.Duration) {
	late, blocks := clock.spent()
	waiting, depth := map[string]bool{}, map[string]float64{}
	for s := range clock.began {
		waiting[s.worker] = true
	}
	var paces []time.Duration
	for worker, spent := range late {
		depth[worker] = max(float64(blocks[worker])/float64(c.workers.threads(worker)), 1)
		if !waiting[worker] {
			paces = append(paces, time.Duration(float64(spent)/depth[worker]))
		}
	}
	slices.Sort(paces)
	switch {
	case len(late) == 1 && c.pace > 0:
		pace = c.pace
	case len(paces) > 0 && 2*len(paces) >= len(late):
		pace = paces[(len(paces)-1)/2]
	default:
		return nil, 0
	}
	for worker := range late {
		late[worker] -= c.beat/20 + time.Duration(retry.SlowFactor*depth[worker]*float64(pace))
		if late[worker] <= 0 && len(late) == 1 && len(paces) == 1 {
			pace = paces[0]
		}
	}
	return late, pace
}

// suspendSlow sets aside the workers that are too late. Each is still asked until another has loaded its blocks.
func (c *forceScheduler) suspendSlow(clock *clock) (late map[string]time.Duration, pace time.Duration) {
	late, pace = c.lateness(clock)
	for worker, by := range late {
		if by > 0 && c.overdue[worker]+by > lateBeats*c.beat && c.workers.hasOther(worker) && !c.conn.Away() {
			c.workers.suspend(worker, "a worker is slow; its blocks go to the others")
			delete(c.overdue, worker)
		}
	}
	return late, pace
}

// carryLateness carries a finished round's lateness forward. A round on time forgives half.
func (c *forceScheduler) carryLateness(clock *clock) {
	late, pace := c.suspendSlow(clock)
	for worker, by := range late {
		switch {
		case by <= 0:
			c.overdue[worker] /= 2
		case c.workers.hasOther(worker):
			c.overdue[worker] += by
		default:
			pace = 0 // with nobody to take over, the worker sets a new one
		}
	}
	c.pace = pace
}
