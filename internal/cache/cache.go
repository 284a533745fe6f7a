// Package cache treats a store as a cache: it lists the entries, prunes them, and pins those in use.
// It touches only objects whose names sneq could have written.
package cache

import (
	"context"
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/sneq/sneq/internal/par"
	"github.com/sneq/sneq/internal/shard"
	"github.com/sneq/sneq/internal/store"
)

const (
	// usedName is the marker whose time is an entry's last use.
	usedName = "used.json"
	// inFlight is how many small store requests are made at once.
	inFlight = 8
)

// Stages are the folders that hold entries, in the order of the pipeline.
var Stages = []string{"ingest", "model", "project", "sample", "partition", "neighbors", "lookup", "affinities", "descent", "place"}

var entryName = regexp.MustCompile(`^(scratch/[a-z2-7]{26}|[a-z]+/[0-9a-f]{32}(-\d+)?)/`)

// An Entry is the stored results of one stage, or a job's scratch.
type Entry struct {
	// Name is the entry's folder.
	Name    string    `json:"name"`
	Stage   string    `json:"stage"`
	Bytes   int64     `json:"bytes"`
	LastUse time.Time `json:"last_use"`
	// Source names the input of the last job that used it.
	Source string `json:"source"`
	// Complete is false for the work of an unfinished stage.
	Complete bool `json:"complete"`
	// InUse is set while a running job has it pinned.
	InUse bool `json:"in_use"`
	// Perplexity is what affinities were calibrated to.
	Perplexity []float64 `json:"perplexity,omitempty"`
	// MinPerplexity and MaxPerplexity bound those that neighbour lists serve.
	MinPerplexity float64 `json:"min_perplexity,omitempty"`
	MaxPerplexity float64 `json:"max_perplexity,omitempty"`

	objects []string
}

// scan returns the entries, least recently used first, with what a listing alone tells of them.
func scan(ctx context.Context, s store.Store) ([]Entry, error) {
	var entries []Entry
	for _, stage := range slices.Concat(Stages, []string{path.Clean(scratchFolder)}) {
		objects, err := s.List(ctx, stage+"/")
		if err != nil {
			return nil, err
		}
		for _, object := range objects {
			match := entryName.FindStringSubmatch(object.Name)
			if match == nil {
				continue
			}
			if len(entries) == 0 || entries[len(entries)-1].Name != match[1] {
				entries = append(entries, Entry{Name: match[1], Stage: stage})
			}
			e := &entries[len(entries)-1]
			e.Bytes, e.objects = e.Bytes+object.Size, append(e.objects, object.Name)
			e.Complete = e.Complete || object.Name == e.manifest()
			if object.Modified.After(e.LastUse) {
				e.LastUse = object.Modified
			}
		}
	}
	slices.SortStableFunc(entries, func(a, b Entry) int { return a.LastUse.Compare(b.LastUse) })
	return entries, nil
}

func (e *Entry) manifest() string { return e.Name + "/" + shard.ManifestName }

// List returns the entries, least recently used first.
func List(ctx context.Context, s store.Store) ([]Entry, error) {
	entries, err := scan(ctx, s)
	if err != nil {
		return nil, err
	}
	held, _, err := livePins(ctx, s)
	if err != nil {
		return nil, err
	}
	return entries, par.NewPool(inFlight).Try(len(entries), func(i int) error {
		e := &entries[i]
		e.Source, e.InUse = held[e.Name]
		return e.describe(ctx, s)
	})
}

func (e *Entry) describe(ctx context.Context, s store.Store) error {
	var (
		marker  = used{e.Source}
		options struct {
			Perplexity []float64
			TunedAt    int `json:"tuned_at"`
		}
		facts struct{ Length int }
	)
	err := errors.Join(readNote(ctx, s, e.Name+"/"+usedName, &marker),
		readNote(ctx, s, e.manifest(), &shard.Manifest{Recipe: shard.Recipe{Options: &options}, Facts: &facts}))
	e.Source, e.Perplexity = marker.Source, options.Perplexity
	if strings.HasPrefix(e.Name, "neighbors/") && facts.Length > 0 {
		// Lists with a budget of their own serve only the length that it was tuned at.
		if e.MinPerplexity, e.MaxPerplexity = 1, max(float64(facts.Length)/3, 1); options.TunedAt == facts.Length {
			e.MinPerplexity = e.MaxPerplexity
		}
	}
	return err
}

// readNote leaves value alone if the object has gone, or is corrupt.
func readNote(ctx context.Context, s store.Store, name string, value any) error {
	err := shard.GetJSON(ctx, s, name, value)
	if _, damaged := errors.AsType[*shard.Damaged](err); damaged {
		return nil
	}
	return err
}
