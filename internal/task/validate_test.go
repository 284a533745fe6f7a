package task

import (
	"math"
	"strings"
	"testing"
)

func TestMalformedTasksAreRefusedByField(t *testing.T) {
	sound := func() Task {
		lists := Table{"neighbors/0a-00150/lists", 5000, 4096}
		return Task{Kernels: "portable", Block: 1, Work: &Calibrate{
			Neighbors: lists, K: 90, Perplexities: []float64{30}, Out: lists.At("scratch/j/a/partial"),
		}}
	}
	if err := sound().Check(Blocking{}); err != nil {
		t.Fatal(err)
	}
	refused := func(want string, spoil func(*Task)) {
		t.Helper()
		task := sound()
		spoil(&task)
		if err := task.Check(Blocking{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v gave %v, which should say %q", task.Work, err, want)
		}
	}
	refused("0 kinds", func(t *Task) { t.Work = nil })
	refused("Task.Block is -1", func(t *Task) { t.Block = -1 })
	refused("block 2", func(t *Task) { t.Block = 2 })
	refused("do not agree", func(t *Task) { t.Work.(*Calibrate).Out.Rows++ })
	refused("do not agree", func(t *Task) { t.Work.(*Calibrate).Perplexities = nil })
	refused("Calibrate.K is 0", func(t *Task) { t.Work.(*Calibrate).K = 0 })
	refused("Calibrate.Perplexities is NaN", func(t *Task) { t.Work.(*Calibrate).Perplexities[0] = math.NaN() })
	refused("blocks of 0", func(t *Task) { t.Work.(*Calibrate).Out.BlockRows = 0 })
	refused("2000000000 rows in blocks of 4096", func(t *Task) { t.Work.(*Calibrate).Neighbors.Rows = 2e9 })
	for _, name := range []string{
		"", "../partial", "/scratch/j/a/partial", "scratch/../../partial", "scratch///partial", `scratch/j/..\a/partial`,
		"scratch/j/a/b/partial", "scratch/j/a\n/partial", "pins/partial", "affinities/0a/p",
		"scratch/j/" + strings.Repeat("a", 300) + "/partial",
	} {
		refused("Calibrate.Out is", func(t *Task) { t.Work.(*Calibrate).Out.Prefix = name })
	}
}
