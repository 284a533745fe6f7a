package queue

import (
	"testing"
	"time"
)

func TestLedgerIgnoresDuplicateAndUnknownResults(t *testing.T) {
	l := newLedger(2)
	l.next()
	for _, index := range []int{0, 0, 1, -1, 7} {
		if l.record(index, eventResult, nil) {
			t.Errorf("task %d is still wanted", index)
		}
	}
	if len(l.outcomes) != 1 {
		t.Errorf("got %d outcomes, want 1", len(l.outcomes))
	}
}

func TestLedgerResendsATaskOnceItsWorkerFallsSilent(t *testing.T) {
	l := newLedger(1)
	l.next()
	l.record(0, eventStart, nil)
	nowhere := func(int) bool { return false }
	if l.reconcile(nowhere, time.Hour) != 0 {
		t.Error("a running task counts as lost")
	}
	if l.reconcile(nowhere, -1) != 1 {
		t.Error("a task whose result never came does not count as lost")
	}
	if index, ok := l.next(); !ok || index != 0 {
		t.Errorf("got task %d, %v", index, ok)
	}
}
