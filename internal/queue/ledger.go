package queue

import (
	"errors"
	"fmt"
	"sync"
	"time"
)

const (
	// ahead is how many of a job's tasks wait in the stream. Each start lets another in, so the
	// tasks outstanding follow the pool's size, and jobs that share a pool take turns.
	ahead = 8
	// maxDeaths is how many workers may vanish while holding one task.
	maxDeaths = 5
)

type phase int

const (
	queued phase = iota
	started
	missing // from the stream, and due to be published again
)

// entry is what the coordinator knows of a task that is published and unfinished.
type entry struct {
	phase  phase
	starts int       // not counting those handed back
	heard  time.Time // from its worker
}

// outcome is how a task ended.
type outcome struct {
	index  int
	result []byte
	err    error
}

// ledger follows the tasks of one job. It does no I/O, so workers get their
// answers at once however long the job's owner takes over a result.
type ledger struct {
	outcomes chan outcome  // has room for one from each task
	changed  chan struct{} // signals that next may have more to give

	mu     sync.Mutex
	total  int
	unsent int // the first task never published
	open   map[int]*entry
	again  []int // tasks that went missing
	queued int
}

func newLedger(tasks int) *ledger {
	return &ledger{outcomes: make(chan outcome, tasks), changed: make(chan struct{}, 1), total: tasks, open: map[int]*entry{}}
}

// next returns a task to publish, and counts it as queued, if the window has room for one.
func (l *ledger) next() (index int, ok bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.queued >= ahead {
		return 0, false
	}
	for len(l.again) > 0 && !ok {
		index, l.again = l.again[0], l.again[1:]
		ok = l.open[index] != nil && l.open[index].phase == missing
	}
	if !ok {
		if l.unsent == l.total {
			return 0, false
		}
		index = l.unsent
		l.unsent++
	}
	l.open[index] = &entry{phase: queued}
	l.queued++
	return index, true
}

// record takes a worker's report, and returns whether the task is still wanted.
func (l *ledger) record(index int, event string, data []byte) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	e := l.open[index]
	if e == nil {
		return false
	}
	l.move(e, started)
	e.heard = time.Now()
	switch event {
	case eventStart:
		if e.starts++; e.starts > maxDeaths {
			l.finish(index, nil, fmt.Errorf("task %d lost its worker %d times; look in the workers' logs for a crash or a lack of memory", index, maxDeaths))
		}
	case eventReturn:
		e.starts--
	case eventResult:
		l.finish(index, data, nil)
	case eventError:
		l.finish(index, nil, errors.New(string(data)))
	}
	return l.open[index] != nil
}

func (l *ledger) finish(index int, result []byte, err error) {
	delete(l.open, index)
	l.outcomes <- outcome{index, result, err}
}

// move takes e to a phase other than queued.
func (l *ledger) move(e *entry, to phase) {
	if e.phase == queued {
		l.queued--
	}
	e.phase = to
	select {
	case l.changed <- struct{}{}:
	default:
	}
}

// reconcile marks as missing the tasks that are neither in the stream nor with a worker
// heard from within silence, and returns their number.
func (l *ledger) reconcile(inStream func(index int) bool, silence time.Duration) (lost int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for index, e := range l.open {
		if e.phase != missing && !inStream(index) && time.Since(e.heard) > silence {
			l.move(e, missing)
			l.again = append(l.again, index)
			lost++
		}
	}
	return lost
}
