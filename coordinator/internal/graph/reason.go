package graph

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/sneq/sneq/internal/storage/shard"
	"github.com/sneq/sneq/internal/storage/store"
)

// maxSiblings is how many of the newest entries with a stage's inputs are compared with it.
const maxSiblings = 16

// whyNot says why the store cannot serve a stage. It is only advice, so it passes over what it cannot read.
func (r *Runner) whyNot(ctx context.Context, n *Node) string {
	spec := n.stage.Spec()
	if spec.Reason != "" {
		return spec.Reason
	}
	objects, _ := r.Store.List(ctx, n.recipe.Stage+"/"+n.recipe.Lineage())
	if slices.ContainsFunc(objects, func(o store.Object) bool { return path.Dir(o.Name) == n.entry }) {
		return "the store has only part of it"
	}
	objects = slices.DeleteFunc(objects, func(o store.Object) bool { return path.Base(o.Name) != shard.ManifestName })
	slices.SortFunc(objects, func(a, b store.Object) int { return b.Modified.Compare(a.Modified) })
	var fewest []string
	for _, object := range objects[:min(len(objects), maxSiblings)] {
		var sibling shard.Manifest
		if shard.GetJSON(ctx, r.Store, object.Name, &sibling) == nil && slices.Equal(sibling.Recipe.Inputs, n.recipe.Inputs) {
			if found := differences(sibling.Recipe, n.recipe); fewest == nil || len(found) < len(fewest) {
				fewest = found
			}
		}
	}
	if fewest != nil {
		return "the store has it with " + strings.Join(fewest, "; ")
	}
	for _, need := range slices.Backward(spec.Needs) {
		if !need.node().cost.Cached {
			return "it follows " + need.node().recipe.Stage + ", which is new"
		}
	}
	return "the store does not have it for this input"
}

// differences lists the settings in which a stored recipe is not the one that is wanted.
func differences(stored, wanted shard.Recipe) (found []string) {
	had, want := settings(stored), settings(wanted)
	for _, name := range slices.Sorted(maps.Keys(want)) {
		old, now := fmt.Sprint(had[name]), fmt.Sprint(want[name])
		switch {
		case old == now || had[name] == nil:
		case len(old)+len(now) > 60:
			found = append(found, "another "+name)
		default:
			found = append(found, fmt.Sprintf("%s %s, not %s", name, old, now))
		}
	}
	return found
}

// settings returns a recipe's options, version and kernels as JSON decodes them.
func settings(r shard.Recipe) map[string]any {
	all := map[string]any{}
	if text, err := json.Marshal(r.Options); err == nil && r.Options != nil {
		_ = json.Unmarshal(text, &all)
	}
	all["version"], all["kernels"] = r.Version, r.Kernels
	return all
}
