package sne_test

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sneq/sneq/internal/cli"
	"github.com/sneq/sneq/pkg/sne"
)

// inFolderWithCells moves to a new folder that has cells.csv, and returns what it holds by the time that fill is done.
func inFolderWithCells(t *testing.T, fill func()) map[string]string {
	t.Helper()
	folder, files := t.TempDir(), map[string]string{}
	check(t, os.CopyFS(folder, os.DirFS("testdata")))
	here, err := os.Getwd()
	check(t, err)
	t.Chdir(folder)
	defer t.Chdir(here)
	fill()
	check(t, filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		files[filepath.ToSlash(path)] = string(data)
		return err
	}))
	return files
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestLibraryWritesTheCommandsFiles(t *testing.T) {
	t.Setenv("SNEQ_STORE", t.TempDir())
	want := inFolderWithCells(t, func() {
		for _, line := range []string{
			"embed cells.csv -o map.csv --plot map.svg --model m.sneq --drop CD56 --iterations 30",
			"embed cells.csv -o start.csv --init map.csv --iterations 0",
			"embed cells.csv -o warm-{date}.csv --warm-start map.csv --date 2020-01-02 --iterations 30",
			"transform m.sneq cells.csv -o placed.csv --plot placed.svg",
			"sweep cells.csv -o sweep --perplexity 5,3 --iterations 30",
			"plot map.csv start.csv -o both.svg",
		} {
			var said strings.Builder
			if code := cli.Main(t.Context(), strings.Fields(line), nil, &said, &said); code != 0 {
				t.Fatalf("%s: exit %d: %s", line, code, &said)
			}
		}
	})
	got := inFolderWithCells(t, func() {
		ctx, paths, o := t.Context(), []string{"cells.csv"}, sne.Options{Iterations: 30}
		in := sne.Input{Paths: paths}
		_, err := sne.EmbedFiles(ctx, sne.Input{Paths: paths, Drop: []string{"CD56"}},
			sne.Output{Map: "map.csv", Plots: []string{"map.svg"}}, sne.Options{Iterations: 30, Model: "m.sneq"})
		check(t, err)
		_, err = sne.EmbedFiles(ctx, in, sne.Output{Map: "start.csv"}, sne.Options{Init: "map.csv", Explicit: []string{"iterations"}})
		check(t, err)
		_, err = sne.EmbedFiles(ctx, sne.Input{Paths: paths, WarmStart: "map.csv"}, sne.Output{Map: "warm-{date}.csv", Date: "2020-01-02"},
			o)
		check(t, err)
		_, err = sne.TransformFiles(ctx, "m.sneq", in, sne.Output{Map: "placed.csv", Plots: []string{"placed.svg"}}, sne.Options{})
		check(t, err)
		_, err = sne.SweepFiles(ctx, in, sne.Grid{Perplexities: []float64{5, 3}, Folder: "sweep"}, o)
		check(t, err)
		check(t, sne.Plot(ctx, "both.svg", sne.Figure{Maps: []string{"map.csv", "start.csv"}}))
	})
	if len(got) != len(want) || got["warm-2020-01-02.csv"] == "" {
		t.Errorf("the library wrote %q", slices.Sorted(maps.Keys(got)))
	}
	for name, data := range want {
		recordsTheRun := name == "sweep/reports.json" || name == "sweep/index.html"
		if got[name] == "" || got[name] != data && !recordsTheRun {
			t.Errorf("the library's %s is not the command's", name)
		}
	}
}

func TestLibraryPublishesAndExpires(t *testing.T) {
	files := inFolderWithCells(t, func() {
		in := sne.Input{Paths: []string{"cells.csv"}, WarmStart: "latest"}
		for i, date := range []string{"2020-01-01", "2020-01-05", "2020-01-09"} {
			out := sne.Output{Map: "map.csv", Publish: "maps", Date: date, ExpireAfter: new(24 * time.Hour)}
			report, err := sne.EmbedFiles(t.Context(), in, out, sne.Options{Iterations: 30})
			check(t, err)
			if stood := report == nil; stood != (i > 0) {
				t.Errorf("on %s the report is %+v", date, report)
			}
		}
	})
	want := []string{
		"cells.csv", "maps/2020-01-05/map.csv", "maps/2020-01-05/result.json", "maps/2020-01-09/map.csv", "maps/2020-01-09/result.json",
		"maps/latest.json",
	}
	if got := slices.Sorted(maps.Keys(files)); !slices.Equal(got, want) {
		t.Errorf("the folder has %q", got)
	}
}

func TestBadFileJobsAreInvalid(t *testing.T) {
	inFolderWithCells(t, func() {
		ctx, in, out := t.Context(), sne.Input{Paths: []string{"cells.csv"}}, sne.Output{Map: "map.csv"}
		errorOf := func(_ any, err error) error { return err }
		for want, err := range map[string]error{
			"Input.Paths is empty": errorOf(sne.EmbedFiles(ctx, sne.Input{}, out, sne.Options{})),
			"Input.Paths has 0":    errorOf(sne.Inspect(ctx, sne.Input{})),
			"Figure.Maps is empty": sne.Plot(ctx, "map.png", sne.Figure{}),
			"go with a matrix":     errorOf(sne.EmbedFiles(ctx, in, out, sne.Options{Labels: []string{"a"}})),
			"is an input":          errorOf(sne.EmbedFiles(ctx, in, sne.Output{Map: "cells.csv"}, sne.Options{})),
			"--dims 0":             errorOf(sne.DryRunFiles(ctx, in, out, sne.Options{Explicit: []string{"dims"}})),
			"new rows cannot have": errorOf(sne.TransformFiles(ctx, "m.sneq", in, sne.Output{Map: "map.csv", Publish: "maps"},
				sne.Options{})),
			"writes no model": errorOf(sne.SweepFiles(ctx, in, sne.Grid{Folder: "sweep"}, sne.Options{Model: "m.sneq"})),
			"are both set":    errorOf(sne.EmbedFiles(ctx, sne.Input{Paths: in.Paths, Transpose: true, NoTranspose: true}, out, sne.Options{})),
			`has "PCA"`:       errorOf(sne.EmbedFiles(ctx, in, out, sne.Options{Explicit: []string{"PCA"}})),
			"is negative": errorOf(sne.EmbedFiles(ctx, in, sne.Output{Map: "map.csv", Publish: "maps", ExpireAfter: new(-time.Hour)},
				sne.Options{})),
			"has no warm start": errorOf(sne.SweepFiles(ctx, sne.Input{WarmStart: "map.csv"}, sne.Grid{Folder: "sweep"}, sne.Options{})),
		} {
			if !errors.Is(err, sne.ErrInvalid) || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %q", err, want)
			}
		}
	})
}
