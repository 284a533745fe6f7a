package graph_test

import (
	"context"
	"log/slog"
	"slices"
	"strings"
	"testing"

	"github.com/sneq/sneq/coordinator/internal/graph"
	"github.com/sneq/sneq/internal/storage/cache"
	"github.com/sneq/sneq/internal/storage/shard"
	"github.com/sneq/sneq/internal/storage/store"
)

// A word is a stage that stores the text of the one before it, and then its own.
type word struct {
	graph.Node
	name, text string
	after      *word
	builds     int
}

func (w *word) Spec() graph.Spec {
	spec := graph.Spec{Name: w.name, Version: 1, Options: map[string]string{"text": w.text}}
	if w.after != nil {
		spec.Needs = []graph.Ref{w.after}
	}
	return spec
}

func (w *word) Build(ctx context.Context, env *graph.Env) error {
	w.builds++
	var text shard.Text
	if w.after != nil {
		if err := shard.Get(ctx, env.Store, w.after.Object("text.arrow"), &text); err != nil {
			return err
		}
	}
	text = append(text, w.text)
	return shard.Put(ctx, env.Store, w.Object("text.arrow"), &text)
}

func newRunner(t *testing.T, folder string) *graph.Runner {
	s, err := store.Open(t.Context(), folder)
	if err != nil {
		t.Fatal(err)
	}
	r := graph.NewRunner(graph.Config{Store: s, Log: slog.New(slog.DiscardHandler)})
	t.Cleanup(func() { r.Close(context.Background()) })
	return r
}

func TestAStageIsBuiltOnlyIfItsKeyIsNewOrItIsDamaged(t *testing.T) {
	folder := t.TempDir()
	for _, step := range []struct {
		first, second string
		damageFirst   bool
		builds        [2]int
	}{
		{"a", "b", false, [2]int{1, 1}},
		{"a", "b", false, [2]int{0, 0}},
		{"a", "c", false, [2]int{0, 1}},
		{"d", "c", false, [2]int{1, 1}},
		{"a", "e", true, [2]int{1, 2}},
	} {
		ctx, r := t.Context(), newRunner(t, folder)
		first := graph.Add(r, &word{name: cache.Stages[0], text: step.first})
		second := graph.Add(r, &word{name: cache.Stages[1], text: step.second, after: first})
		if step.damageFirst {
			if err := r.Store.Put(ctx, first.Object("text.arrow"), []byte("torn")); err != nil {
				t.Fatal(err)
			}
		}
		if err := r.WithRepair(ctx, func() error { return r.Ensure(ctx, second) }); err != nil {
			t.Fatal(err)
		}
		var text shard.Text
		err := shard.Get(ctx, r.Store, second.Object("text.arrow"), &text)
		builds := [2]int{first.builds, second.builds}
		if err != nil || builds != step.builds || !slices.Equal(text, shard.Text{step.first, step.second}) {
			t.Errorf("%+v took %v builds, and gave %q: %v", step, builds, text, err)
		}
	}
}

func TestAStageThatWouldNeverBePrunedCannotBeAdded(t *testing.T) {
	defer func() {
		if said, _ := recover().(string); !strings.Contains(said, "add unlisted to cache.Stages") {
			t.Errorf("Add said %q", said)
		}
	}()
	graph.Add(newRunner(t, t.TempDir()), &word{name: "unlisted"})
}
