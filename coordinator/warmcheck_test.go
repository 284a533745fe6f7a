package coordinator_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/sneq/sneq/coordinator"
	"github.com/sneq/sneq/internal/job"
)

// changed returns a table in which some rows have handed their values on, each to the one before, and kept their ids.
func changed(m table, rows []int) table {
	values := slices.Clone(m.values)
	for i, row := range rows {
		copy(values[row*m.width:][:m.width], m.values[rows[(i+1)%len(rows)]*m.width:])
	}
	m.values = values
	return m
}

func firstRows(count int) []int {
	rows := make([]int, count)
	for i := range rows {
		rows[i] = i
	}
	return rows
}

// misfits returns the number of known rows that a report says no longer fit.
func misfits(r *coordinator.Result) (count int) {
	for _, note := range r.Report.Notes {
		var found, known int
		if _, err := fmt.Sscanf(note, "%d of the %d known rows no longer fit", &found, &known); err == nil {
			count = found
		}
	}
	return count
}

func TestRowsThatChangeUnderTheirIDsCountAsNew(t *testing.T) {
	t.Parallel()
	const rows = 800
	m := cells(rows)
	earlier := undisturbed(t, cold(m))
	// The rows are only in another order, so a cold map of them is as good as the earlier one.
	for _, count := range []int{0, 4, rows / 10, rows / 2} {
		order, strayed := rand.New(rand.NewPCG(3, 4)).Perm(count), 0
		for i, row := range order {
			if row%clusters != order[(i+1)%count]%clusters {
				strayed++
			}
		}
		r := undisturbed(t, warmFrom(earlier, changed(m, order)))
		kl, move := r.Report.KL/earlier.Report.KL, medianMove(earlier.Y[2*count:], r.Y[2*count:])
		if r.Report.Options.Init != job.InitWarm || kl > 1.1 || move > 0.02 {
			t.Errorf("with %d rows changed, KL is %g times a cold run's, and the others moved %g: %q", count, kl, move, r.Report.Notes)
		}
		if got := misfits(r); got < strayed*9/10 || got > count+count/10 {
			t.Errorf("with %d rows changed, of which %d to another blob, %d no longer fit", count, strayed, got)
		}
		if count == 0 && built(r) != "ingest project partition neighbors affinities descent" {
			t.Errorf("an unchanged table took the stages %s", built(r))
		}
	}
}

func TestUnchangedRowsFitInATableOfAnySize(t *testing.T) {
	t.Parallel()
	for _, rows := range []int{5, 40, 100, 150} {
		for _, neighbours := range []int{0, rows - 1} {
			j := cold(cells(rows))
			j.Options.Neighbors = neighbours
			warm := warmFrom(undisturbed(t, j), cells(rows))
			warm.Options = j.Options
			r := undisturbed(t, warm)
			if r.Report.Options.Init != job.InitWarm || misfits(r) > 0 {
				t.Errorf("for %d rows and %d neighbours, the notes are %q", rows, neighbours, r.Report.Notes)
			}
		}
	}
}

func TestAWarmMapIsNeverMuchWorseThanACold(t *testing.T) {
	t.Parallel()
	const rows = 800
	m := cells(rows)
	earlier := undisturbed(t, cold(m))
	var twoBlobs, oneBlob []int
	for row := 0; row < rows; row += clusters {
		twoBlobs, oneBlob = append(twoBlobs, row, (7*row+1)%rows), append(oneBlob, row)
	}
	for name, rows := range map[string][]int{
		"the index has shifted": firstRows(rows), "most rows have changed": firstRows(rows * 8 / 10),
		"two blobs have swapped ids": twoBlobs, "one blob is shuffled": oneBlob,
	} {
		c, today := threads(2)(t, t.TempDir()), changed(m, rows)
		r, fresh := run(t, c, warmFrom(earlier, today)), run(t, c, cold(today))
		if r.Report.KL > 1.1*fresh.Report.KL {
			t.Errorf("when %s, KL is %g against %g: %q", name, r.Report.KL, fresh.Report.KL, r.Report.Notes)
		}
		if r.Report.Options.Init != job.InitWarm {
			wantSame(t, r, fresh)
		}
	}
}

func TestAShuffledRegionIsDrawnAgainAndTheRestStays(t *testing.T) {
	t.Parallel()
	// Four flat squares, far apart. A map of one is smooth, and cannot smooth itself once it is shuffled.
	m, random := table{width: 3, Annotations: cells(1200).Annotations}, rand.New(rand.NewPCG(5, 6))
	for row := range 1200 {
		m.values = append(m.values, random.Float64(), random.Float64(), float64(3*(row/300)))
	}
	earlier := undisturbed(t, cold(m))
	r := undisturbed(t, warmFrom(earlier, changed(m, firstRows(300))))
	kl, move := r.Report.KL/earlier.Report.KL, medianMove(earlier.Y[600:], r.Y[600:])
	if r.Report.Options.Init != job.InitWarm || kl > 1.1 || move > 0.02 || misfits(r) < 270 {
		t.Errorf("KL is %g times a cold run's, and the others moved %g: %q", kl, move, r.Report.Notes)
	}
}

func TestABadEarlierMapIsNotKept(t *testing.T) {
	t.Parallel()
	m := cells(800)
	good := undisturbed(t, cold(m))
	for _, count := range []int{80, 800} {
		// A start from a file takes every row on trust, and leaves the changed ones stranded.
		start := table{width: 2}
		for _, v := range good.Y {
			start.values = append(start.values, float64(v))
		}
		today := changed(m, firstRows(count))
		j := cold(today)
		j.Start, j.Options.Init, j.Options.EarlyExaggeration, j.Options.Iterations = start, job.InitFile, 1, 100
		bad := undisturbed(t, j)
		r := undisturbed(t, warmFrom(bad, today))
		if bad.Report.KL < 1.2*good.Report.KL || r.Report.KL > 1.1*good.Report.KL {
			t.Errorf("with %d rows changed, KL went from %g to %g, against a cold %g", count, bad.Report.KL, r.Report.KL, good.Report.KL)
		}
	}
}

func TestTheCheckGivesTheSameBytesHoweverItRuns(t *testing.T) {
	m := cells(4400)
	j := warmFrom(undisturbed(t, quick(m, 150)), changed(m, firstRows(400)))
	j.Options.Perplexity, j.Options.Iterations = []float64{5}, 30
	want := undisturbed(t, j)
	if misfits(want) < 200 || want.Report.Options.Init != job.InitWarm {
		t.Fatalf("the notes are %q", want.Report.Notes)
	}
	onBothExecutors(t, func(t *testing.T, start rig) {
		c := start(t, t.TempDir())
		// The second interruption is in the cold map, which alone has that many iterations.
		for _, iteration := range []int{2, 20} {
			ctx, interrupt := context.WithCancel(t.Context())
			_, err := coordinator.Run(ctx, atIteration(c, iteration, interrupt), j)
			interrupt()
			if err == nil {
				t.Fatalf("the run was not interrupted at iteration %d", iteration)
			}
		}
		got := run(t, c, j)
		wantSame(t, got, want)
		if misfits(got) != misfits(want) {
			t.Errorf("%d rows no longer fit, and should be %d", misfits(got), misfits(want))
		}
	})
}
