package sne_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/sneq/sneq/internal/cli"
	"github.com/sneq/sneq/pkg/sne"
)

func TestQualityIsPoorBeforeTheRunAndGoodAfter(t *testing.T) {
	// A sheet, crumpled so that no flat view of it keeps its neighbours.
	sheet, waves := normal(300, 2), normal(40, 3)
	x := fill(300, 40, func(i, j int) float64 {
		return math.Sin(2 * (sheet.At(i, 0)*waves.At(j, 0) + sheet.At(i, 1)*waves.At(j, 1) + waves.At(j, 2)))
	})
	eachRepulsion(t, func(t *testing.T, o sne.Options) {
		after := embed(t, x, o)
		o.Iterations = 1
		before := embed(t, x, o)
		if after.KL > before.KL/4 || recall(x, before.Y) > 0.5 || recall(x, after.Y) < 0.7 {
			t.Errorf("KL went from %.2f to %.2f, and recall from %.2f to %.2f",
				before.KL, after.KL, recall(x, before.Y), recall(x, after.Y))
		}
	})
}

func TestLibraryGivesTheCommandsCoordinates(t *testing.T) {
	x := blobs(120, 60, 3)
	var table strings.Builder
	for i := range 120 {
		fmt.Fprintln(&table, strings.Trim(fmt.Sprint(x.RawRowView(i)), "[]"))
	}
	for flags, o := range map[string]sne.Options{
		"":                            {},
		"--iterations 30 --pca 0":     {Iterations: 30, NoPCA: true},
		"--iterations 30 --workers 2": {Iterations: 30, Threads: 1},
		"--iterations 30 --seed 7":    {Iterations: 30, Seed: 7, Workers: 2},
		"--iterations 30 --dims 3 --pca 5 --metric cosine --repulsion tree": {Iterations: 30, Dims: 3, PCA: 5, Metric: "cosine",
			Repulsion: "tree"},
		"--iterations 30 --perplexity 8 --neighbors 40 --search lists --kernels portable": {
			Iterations: 30, Perplexity: 8, Neighbors: 40, Search: "lists", Kernels: "portable",
		},
	} {
		var stdout, stderr bytes.Buffer
		args := append([]string{"embed", "-", "-o", "-", "--store", t.TempDir()}, strings.Fields(flags)...)
		if code := cli.Main(t.Context(), args, strings.NewReader(table.String()), &stdout, &stderr); code != 0 {
			t.Fatalf("%q: exit %d: %s", flags, code, &stderr)
		}
		_, body, _ := strings.Cut(stdout.String(), "\n")
		var want []float64
		for cell := range strings.FieldsSeq(strings.ReplaceAll(body, ",", " ")) {
			v, err := strconv.ParseFloat(cell, 32)
			if err != nil {
				t.Fatal(err)
			}
			want = append(want, v)
		}
		if got := embed(t, x, o).Y.RawMatrix().Data; !slices.Equal(got, want) {
			t.Errorf("%q: the library's map starts %v, and the command's %v", flags, got[:2], want[:2])
		}
	}
}

func TestAnyMatrixGivesItsValuesMap(t *testing.T) {
	x, o := normal(60, 60), sne.Options{Iterations: 30, Store: t.TempDir()}
	for name, view := range map[string]mat.Matrix{"transpose": x.T(), "slice": x.Slice(5, 50, 3, 9), "vector": x.ColView(2)} {
		if !mat.Equal(embed(t, view, o).Y, embed(t, mat.DenseCopyOf(view), sne.Options{Iterations: 30}).Y) {
			t.Errorf("the %s and its copy have different maps", name)
		}
	}
}

func TestProgressAndLogCoverEveryStage(t *testing.T) {
	var (
		log    bytes.Buffer
		stages []string
		last   sne.Progress
	)
	embed(t, normal(200, 5), sne.Options{Iterations: 20, Log: slog.New(slog.NewTextHandler(&log, nil)), Progress: func(p sne.Progress) {
		sameStep := p.Stage == last.Stage && p.Step == last.Step
		if p.Step == "" || p.Done > p.Total || sameStep && p.Done < last.Done || !sameStep && last.Done != last.Total {
			t.Errorf("%+v follows %+v", p, last)
		}
		stages, last = append(stages, p.Stage), p
	}})
	want := []string{"ingest", "project", "partition", "neighbors", "affinities", "descent"}
	if got := slices.Compact(stages); !slices.Equal(got, want) || last.Done != 20 {
		t.Errorf("progress went through %q to %+v", got, last)
	}
	for _, stage := range want {
		if !strings.Contains(log.String(), stage+" done") {
			t.Errorf("the log lacks %s:\n%s", stage, &log)
		}
	}
}

func TestCancellationStopsAndTheRerunGivesTheSameMap(t *testing.T) {
	x := blobs(40, 5, 3)
	want := embed(t, x, sne.Options{})
	for _, at := range []sne.Progress{
		{Stage: "ingest", Done: 1}, {Stage: "project"}, {Stage: "neighbors"}, {Stage: "affinities"},
		{Stage: "descent", Done: 1}, {Stage: "descent", Done: 249}, {Stage: "descent", Done: 250}, {Stage: "descent", Done: 400},
	} {
		ctx, cancel := context.WithCancel(t.Context())
		store := t.TempDir()
		r, err := sne.Embed(ctx, x, sne.Options{Store: store, Progress: func(p sne.Progress) {
			if p.Stage == at.Stage && p.Done == at.Done {
				cancel()
			}
		}})
		cancel()
		if r != nil || !errors.Is(err, context.Canceled) || errors.Is(err, sne.ErrInvalid) {
			t.Fatalf("%+v: got error %v", at, err)
		}
		got := embed(t, x, sne.Options{Store: store})
		if !mat.Equal(got.Y, want.Y) || at.Stage == "descent" && got.ResumedFrom != int(at.Done) {
			t.Errorf("%+v: resumed from %d to KL %g, want %g", at, got.ResumedFrom, got.KL, want.KL)
		}
	}
}

func TestTheTemporaryStoreIsRemoved(t *testing.T) {
	dir := t.TempDir()
	for _, variable := range []string{"TMPDIR", "TMP"} {
		t.Setenv(variable, dir)
	}
	embed(t, normal(20, 3), sne.Options{Iterations: 3})
	refused(t, normal(1, 3), sne.Options{}, "n = 1")
	if left, err := os.ReadDir(dir); err != nil || len(left) > 0 {
		t.Errorf("left %v, with error %v", left, err)
	}
}

func TestBadOptionsAreInvalid(t *testing.T) {
	for want, o := range map[string]sne.Options{
		"--perplexity -1 is out of range":             {Perplexity: -1},
		"--neighbors 50 is too many for 50 rows":      {Neighbors: 50},
		"10 neighbours; the largest that can is 9":    {Neighbors: 10, Perplexity: 10},
		`"manhattan" is not known; choose from eucli`: {Metric: "manhattan"},
		`--search "fast"`:                             {Search: "fast"},
		"--pca -1":                                    {PCA: -1},
		"--dims 50 is out of range":                   {Dims: 50},
		"mesh draws 1 or 2 dimensions":                {Dims: 3, Repulsion: "mesh"},
		"--iterations -1":                             {Iterations: -1},
		"--kernels":                                   {Kernels: "sse"},
		"--threads -1":                                {Threads: -1},
		"--workers -1":                                {Workers: -1},
		"needs the Store":                             {NATS: "unused"},
	} {
		refused(t, normal(50, 3), o, want)
	}
}
