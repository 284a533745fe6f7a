package queue

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

var defaultTiming = newTiming(time.Second)

// onLedger runs a test on a fake clock, with a job whose tasks have all been published.
func onLedger(t *testing.T, tasks int, test func(l *ledger, report func(index int, event, worker, answer string))) {
	synctest.Test(t, func(t *testing.T) {
		l := newLedger(tasks, defaultTiming)
		for range tasks {
			l.next()
		}
		test(l, func(index int, event, worker, answer string) {
			t.Helper()
			if got := l.record(index, event, worker, []byte("disk on fire")); got != answer {
				t.Errorf("%s of task %d by %s got %q, want %q", event, index, worker, got, answer)
			}
		})
	})
}

func wantNext(t *testing.T, l *ledger, want int) {
	t.Helper()
	if index, ok := l.next(); !ok || index != want {
		t.Errorf("got task %d, %v, want task %d", index, ok, want)
	}
}

func TestLedgerIgnoresDuplicateAndUnknownResults(t *testing.T) {
	onLedger(t, 2, func(l *ledger, report func(int, string, string, string)) {
		for _, index := range []int{0, 0, -1, 7} {
			report(index, eventResult, "a", answerDrop)
		}
		if len(l.outcomes) != 1 {
			t.Errorf("got %d outcomes, want 1", len(l.outcomes))
		}
	})
}

func TestLedgerResendsATaskOnceItsWorkerFallsSilent(t *testing.T) {
	onLedger(t, 1, func(l *ledger, report func(int, string, string, string)) {
		report(0, eventStart, "a", "")
		nowhere := func(int) bool { return false }
		if l.reconcile(nowhere) != 0 {
			t.Error("a running task counts as lost")
		}
		time.Sleep(2 * defaultTiming.lost)
		if l.reconcile(nowhere) != 1 {
			t.Error("a task whose result never came does not count as lost")
		}
		wantNext(t, l, 0)
	})
}

func TestLedgerRenewsATaskThatIsNeverDelivered(t *testing.T) {
	onLedger(t, 2, func(l *ledger, report func(int, string, string, string)) {
		report(0, eventStart, "a", "")
		time.Sleep((renewBeats + 1) * defaultTiming.beat)
		report(0, eventAlive, "a", "")
		l.renew()
		wantNext(t, l, 1)
		l.renew()
		if index, ok := l.next(); ok {
			t.Errorf("task %d is renewed, though it is running or fresh", index)
		}
	})
}

func TestLedgerTriesAFailedTaskElsewhereAndThenGivesUp(t *testing.T) {
	onLedger(t, 2, func(l *ledger, report func(int, string, string, string)) {
		report(1, eventStart, "b", "")
		report(0, eventStart, "a", "")
		report(0, eventError, "a", "")
		report(0, eventError, "a", "") // a duplicate
		wantNext(t, l, 0)
		time.Sleep(2 * defaultTiming.beat)
		report(0, eventStart, "a", answerPass)
		report(0, eventStart, "b", "")
		report(0, eventError, "b", "")
		report(0, eventStart, "b", answerPass)
		report(0, eventStart, "a", "")
		report(0, eventError, "a", answerDrop)
		if o := <-l.outcomes; o.err == nil || !strings.HasPrefix(o.err.Error(), "disk on fire") {
			t.Errorf("the task ended with %v", o.err)
		}
	})
}

func TestLedgerCopiesALateTaskOnceAndNotToItsOwnWorker(t *testing.T) {
	onLedger(t, 2, func(l *ledger, report func(int, string, string, string)) {
		report(0, eventStart, "slow", "")
		report(1, eventStart, "quick", "")
		time.Sleep(time.Minute)
		report(1, eventResult, "quick", answerDrop)
		for minute, want := range []int{0, 0, 1, 0} {
			time.Sleep(time.Minute)
			if report(0, eventAlive, "slow", ""); l.hurry() != want {
				t.Errorf("after %d minutes, the tasks copied are not %d", minute+2, want)
			}
		}
		wantNext(t, l, 0)
		report(0, eventStart, "slow", answerPass)
		report(0, eventStart, "quick", "")
		report(0, eventResult, "quick", answerDrop)
		report(0, eventAlive, "slow", answerDrop)
	})
}

func TestLedgerKeepsTasksFromAWorkerThatDeclined(t *testing.T) {
	onLedger(t, 1, func(l *ledger, report func(int, string, string, string)) {
		report(0, eventStart, "stray", "")
		report(0, eventDecline, "stray", "")
		report(0, eventDecline, "stray", "") // a duplicate
		wantNext(t, l, 0)
		if got := l.takeRefusals(); len(got) != 1 || got[0].worker != "stray" || len(l.takeRefusals()) > 0 {
			t.Errorf("the refusals are %v", got)
		}
		// A task that fails does not wait for that worker to try it.
		for _, answer := range []string{"", "", answerDrop} {
			time.Sleep(2 * defaultTiming.beat)
			report(0, eventStart, "stray", answerPass)
			report(0, eventStart, "a", "")
			report(0, eventError, "a", answer)
		}
	})
}
