package ingest

import (
	"context"
	"fmt"

	"github.com/sneq/sneq/coordinator/internal/graph"
	"github.com/sneq/sneq/internal/format/dataset"
	"github.com/sneq/sneq/internal/storage/shard"
)

// Names are all the text of a table.
type Names struct {
	dataset.Annotations
	Features, Aliases []string
}

// nameShards ties the objects that hold text to the fields of n.
func (s *Stage) nameShards(n *Names) map[string]shard.Shard {
	shards := map[string]shard.Shard{}
	if s.HasFeatures {
		shards[s.Object("features.arrow")] = (*shard.Text)(&n.Features)
	}
	if s.HasAliases {
		shards[s.Object("aliases.arrow")] = (*shard.Text)(&n.Aliases)
	}
	if s.HasIDs {
		shards[s.Object("ids.arrow")] = (*shard.Text)(&n.IDs)
	}
	if s.FilteredOut > 0 && s.Rows > 0 {
		shards[s.Object("kept.arrow")] = (*shard.Codes)(&n.Kept)
	}
	for i := range n.Labels {
		shards[s.Object(fmt.Sprintf("label-%d-levels.arrow", i))] = (*shard.Text)(&n.Labels[i].Levels)
		shards[s.Object(fmt.Sprintf("label-%d-codes.arrow", i))] = (*shard.Codes)(&n.Labels[i].Codes)
	}
	return shards
}

func (s *Stage) loadNames(ctx context.Context, env *graph.Env) error {
	n := &Names{Annotations: dataset.Annotations{IDName: s.IDName, FilteredOut: s.FilteredOut}}
	for _, label := range s.Labels {
		n.Labels = append(n.Labels, dataset.Label{Name: label.Name, Numeric: label.Numeric})
	}
	for name, part := range s.nameShards(n) {
		if err := shard.Get(ctx, env.Store, name, part); err != nil {
			return err
		}
	}
	s.Names = n
	return nil
}
