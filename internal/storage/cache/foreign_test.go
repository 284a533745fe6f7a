package cache

import (
	"bytes"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"
	"math/rand/v2"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sneq/sneq/internal/storage/shard"
	"github.com/sneq/sneq/internal/storage/store"
	"github.com/sneq/sneq/internal/testing/services"
	"github.com/sneq/sneq/internal/testing/shardtest"
)

// released puts the released build's fixture in a store, with a killed job's pin and scratch, and returns the objects.
func released(t *testing.T, s store.Store) map[string][]byte {
	fixture := os.DirFS("../../../schemas/testdata/store-1")
	must(t, fs.WalkDir(fixture, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(fixture, name)
		must(t, err)
		return s.Put(t.Context(), name, data)
	}))
	job := strings.Repeat("k", 26)
	manyEntries := pinned{Entries: slices.Repeat([]string{entry("f")}, 100)}
	must(t, shard.PutJSON(t.Context(), s, pinFolder+job+".json", manyEntries))
	examples := shardtest.Examples()
	_, err := shard.PutBatches(t.Context(), s, scratchFolder+job+"/attempt/partial-0-00000.arrow", slices.Collect(maps.Values(examples)))
	must(t, err)
	for kind, example := range examples {
		must(t, shard.Put(t.Context(), s, "model/"+strings.Repeat("e", 32)+"/"+kind+".arrow", example))
	}
	return contents(t, s)
}

func contents(t *testing.T, s store.Store) map[string][]byte {
	objects, err := s.List(t.Context(), "")
	must(t, err)
	all := map[string][]byte{}
	for _, object := range objects {
		all[object.Name], err = s.Get(t.Context(), object.Name)
		must(t, err)
	}
	return all
}

// plant puts foreign files beside each of sneq's objects, in its place, and under its name in every other kind of folder.
func plant(t *testing.T, s store.Store, own map[string][]byte, r *rand.Rand) map[string][]byte {
	sealed, err := shard.Encode(&shard.Text{"a"})
	must(t, err)
	texts := [][]byte{
		{}, []byte("weights"), []byte("{}"), []byte(`{"format":1}`), []byte(`{"format":1,"crc32c":1,"body":{}}` + "\n"),
		[]byte(`{"source":"x","entries":[]}`), []byte("ARROW1\x00\x00SNQ1sneq.kindARROW1"), bytes.Repeat([]byte{0xff}, 5000),
		bytes.Replace(sealed, []byte("SNQ1"), []byte("\x00\x00\x00\x00"), 1), // as if another program had saved the table again
	}
	foreign := map[string][]byte{}
	for _, name := range slices.Sorted(maps.Keys(own)) {
		folder, base := path.Split(name)
		key, job := fmt.Sprintf("%032x", r.Uint64()), strings.Repeat(string(rune('a'+r.IntN(10))), 26)
		places := []string{
			folder + "weights.pt", folder + "my-" + base, folder + "notes/" + base, pinFolder + job + ".json",
			Stages[r.IntN(len(Stages))] + "/" + key + "/" + base, scratchFolder + job + "/attempt/" + base,
		}
		if r.IntN(4) == 0 {
			places = append(places, name)
		}
		for _, place := range places {
			foreign[place] = texts[r.IntN(len(texts))]
		}
		foreign[name+".bak"] = own[name]
	}
	for name, data := range foreign {
		must(t, s.Put(t.Context(), name, data))
	}
	return foreign
}

func TestPruningTakesAllThatSneqWroteAndNothingElse(t *testing.T) {
	for seed := range uint64(6) {
		s, err := store.Open(t.Context(), t.TempDir())
		must(t, err)
		own := released(t, s)
		foreign := plant(t, s, own, rand.New(rand.NewPCG(seed, 0)))
		var ownBytes int64
		for name := range contents(t, s) {
			backdate(t, s, name, time.Hour)
			if _, taken := foreign[name]; !taken && !strings.HasPrefix(name, pinFolder) {
				ownBytes += int64(len(own[name]))
			}
		}
		policy := []Policy{{MaxBytes: new(int64)}, {OlderThan: new(time.Minute)}}[seed%2]
		pruned, err := Prune(t.Context(), s, policy)
		must(t, err)
		if pruned.Freed != ownBytes || pruned.Kept != 0 {
			t.Errorf("seed %d: freed %d and kept %d of sneq's %d bytes", seed, pruned.Freed, pruned.Kept, ownBytes)
		}
		must(t, Sweep(t.Context(), s))
		wantContents(t, s, foreign)
		entries, err := List(t.Context(), s)
		if err != nil || len(entries) > 0 {
			t.Errorf("seed %d: foreign files are listed as %+v (%v)", seed, entries, err)
		}
	}
}

func wantContents(t *testing.T, s store.Store, want map[string][]byte) {
	t.Helper()
	got := contents(t, s)
	for name, data := range want {
		if kept, found := got[name]; !found || !bytes.Equal(kept, data) {
			t.Errorf("%s is lost", name)
		}
	}
	for name := range got {
		if _, wanted := want[name]; !wanted {
			t.Errorf("%s is left", name)
		}
	}
}

func TestPruningS3ReadsLittleOfEachObject(t *testing.T) {
	s, err := store.Open(t.Context(), services.S3(t))
	must(t, err)
	pin := NewPin(s, "cells.csv", slog.Default())
	const shards = 40
	for i := range shards {
		must(t, shard.Put(t.Context(), s, fmt.Sprintf("%s/rows-%05d.arrow", entry("1"), i), new(make(shard.Codes, 25_000))))
	}
	pin.Release(t.Context(), []string{entry("1")})
	foreign := map[string][]byte{entry("1") + "/manifest.json": make([]byte, 100_000), entry("1") + "/mine.arrow": make([]byte, 100_000)}
	for name, data := range foreign {
		must(t, s.Put(t.Context(), name, data))
	}

	meter := store.NewMeter(s)
	_, err = Prune(t.Context(), meter, Policy{MaxBytes: new(int64(1 << 30))})
	must(t, err)
	listings := meter.Traffic()
	if listings.Bytes > 0 {
		t.Errorf("a store within its limit cost %+v", listings)
	}
	meter = store.NewMeter(s)
	_, err = Prune(t.Context(), meter, Policy{MaxBytes: new(int64)})
	must(t, err)
	if got := meter.Traffic(); got.Requests > listings.Requests+2*shards+10 || got.Bytes > 2048*(shards+5) {
		t.Errorf("pruning %d shards cost %+v", shards, got)
	}
	wantContents(t, s, foreign)
}
