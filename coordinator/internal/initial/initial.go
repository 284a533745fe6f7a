// Package initial has the ways to start a map: from principal components, at random, from a file,
// from the map of a sample, and warm, from an earlier map.
package initial

import (
	"context"
	"fmt"

	"github.com/sneq/sneq/coordinator/internal/graph"
	"github.com/sneq/sneq/coordinator/internal/stages/descend"
	"github.com/sneq/sneq/coordinator/internal/stages/project"
	"github.com/sneq/sneq/internal/job"
	"github.com/sneq/sneq/internal/numeric/objective"
	"github.com/sneq/sneq/internal/numeric/random"
	"github.com/sneq/sneq/internal/storage/shard"
)

// Random starts each row at a place drawn from the seed.
func Random(o job.Options) descend.Start {
	fill := func(_ context.Context, _ *graph.Env, y []float32) error {
		for i := range y {
			y[i] = float32(o.RandomSpread() * random.Normal(uint64(o.Seed), -1, i))
		}
		return nil
	}
	return descend.Start{Name: fmt.Sprint("random ", o.RandomSpread()), Fill: fill}
}

// PCA starts each row at its first principal components, scaled down.
func PCA(from *project.Source, dims int) descend.Start {
	fill := func(ctx context.Context, env *graph.Env, y []float32) error {
		leading, scale := from.Leading(), float32(objective.StartSpread / *from.FirstSpread)
		return graph.Concurrently(leading.Blocks(), func(block int) error {
			var rows shard.Points
			if err := shard.Get(ctx, env.Store, leading.Object(block), &rows); err != nil {
				return err
			}
			for i := range leading.Len(block) {
				for axis, v := range rows.Values[i*rows.Width:][:min(rows.Width, dims)] {
					y[(leading.First(block)+i)*dims+axis] = v * scale
				}
			}
			return nil
		})
	}
	return descend.Start{Name: job.InitPCA, Fill: fill}
}
