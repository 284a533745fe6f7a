package retry

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

const beat, lost = time.Second, 5 * time.Second

// onTracker runs a test on a fake clock, with a job whose tasks have all been published.
func onTracker(t *testing.T, tasks int, test func(l *Tracker, report func(index int, event, worker, answer string))) {
	synctest.Test(t, func(t *testing.T) {
		l := NewTracker(tasks, beat, lost)
		for range tasks {
			l.Next()
		}
		test(l, func(index int, event, worker, answer string) {
			t.Helper()
			if got := l.Record(index, event, worker, []byte("disk on fire")); got != answer {
				t.Errorf("%s of task %d by %s got %q, want %q", event, index, worker, got, answer)
			}
		})
	})
}

func wantNext(t *testing.T, l *Tracker, want int) {
	t.Helper()
	if index, ok := l.Next(); !ok || index != want {
		t.Errorf("got task %d, %v, want task %d", index, ok, want)
	}
}

func TestTrackerIgnoresDuplicateAndUnknownResults(t *testing.T) {
	onTracker(t, 2, func(l *Tracker, report func(int, string, string, string)) {
		for _, index := range []int{0, 0, -1, 7} {
			report(index, EventResult, "a", AnswerDrop)
		}
		if len(l.Outcomes) != 1 {
			t.Errorf("got %d Outcomes, want 1", len(l.Outcomes))
		}
	})
}

func TestTrackerResendsATaskOnceItsWorkerFallsSilent(t *testing.T) {
	onTracker(t, 1, func(l *Tracker, report func(int, string, string, string)) {
		report(0, EventStart, "a", "")
		nowhere := func(int) bool { return false }
		if l.Reconcile(nowhere) != 0 {
			t.Error("a running task counts as lost")
		}
		time.Sleep(2 * lost)
		if l.Reconcile(nowhere) != 1 {
			t.Error("a task whose result never came does not count as lost")
		}
		wantNext(t, l, 0)
	})
}

func TestTrackerRenewsATaskThatIsNeverDelivered(t *testing.T) {
	onTracker(t, 2, func(l *Tracker, report func(int, string, string, string)) {
		report(0, EventStart, "a", "")
		time.Sleep((renewBeats + 1) * beat)
		report(0, EventAlive, "a", "")
		l.Renew()
		wantNext(t, l, 1)
		l.Renew()
		if index, ok := l.Next(); ok {
			t.Errorf("task %d is renewed, though it is running or fresh", index)
		}
	})
}

func TestTrackerTriesAFailedTaskElsewhereAndThenGivesUp(t *testing.T) {
	onTracker(t, 2, func(l *Tracker, report func(int, string, string, string)) {
		report(1, EventStart, "b", "")
		report(0, EventStart, "a", "")
		report(0, EventError, "a", "")
		report(0, EventError, "a", "") // a duplicate
		wantNext(t, l, 0)
		time.Sleep(2 * beat)
		report(0, EventStart, "a", AnswerPass)
		report(0, EventStart, "b", "")
		report(0, EventError, "b", "")
		report(0, EventStart, "b", AnswerPass)
		report(0, EventStart, "a", "")
		report(0, EventError, "a", AnswerDrop)
		if o := <-l.Outcomes; o.Err == nil || !strings.HasPrefix(o.Err.Error(), "disk on fire") {
			t.Errorf("the task ended with %v", o.Err)
		}
	})
}

func TestTrackerCopiesALateTaskOnceAndNotToItsOwnWorker(t *testing.T) {
	onTracker(t, 2, func(l *Tracker, report func(int, string, string, string)) {
		report(0, EventStart, "slow", "")
		report(1, EventStart, "quick", "")
		time.Sleep(time.Minute)
		report(1, EventResult, "quick", AnswerDrop)
		for minute, want := range []int{0, 0, 1, 0} {
			time.Sleep(time.Minute)
			report(0, EventAlive, "slow", "")
			if l.DuplicateLate() != want {
				t.Errorf("after %d minutes, the tasks copied are not %d", minute+2, want)
			}
		}
		wantNext(t, l, 0)
		report(0, EventStart, "slow", AnswerPass)
		report(0, EventStart, "quick", "")
		report(0, EventResult, "quick", AnswerDrop)
		report(0, EventAlive, "slow", AnswerDrop)
	})
}

func TestTrackerKeepsTasksFromAWorkerThatDeclined(t *testing.T) {
	onTracker(t, 1, func(l *Tracker, report func(int, string, string, string)) {
		report(0, EventStart, "stray", "")
		report(0, EventDecline, "stray", "")
		report(0, EventDecline, "stray", "") // a duplicate
		wantNext(t, l, 0)
		if got := l.TakeRefusals(); len(got) != 1 || got[0].Worker != "stray" || len(l.TakeRefusals()) > 0 {
			t.Errorf("the refusals are %v", got)
		}
		// A task that fails does not wait for that worker to try it.
		for _, answer := range []string{"", "", AnswerDrop} {
			time.Sleep(2 * beat)
			report(0, EventStart, "stray", AnswerPass)
			report(0, EventStart, "a", "")
			report(0, EventError, "a", answer)
		}
	})
}
