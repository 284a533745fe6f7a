package initial

import (
	"context"
	"math"

	"github.com/sneq/sneq/coordinator/internal/graph"
	"github.com/sneq/sneq/coordinator/internal/stages/descend"
	"github.com/sneq/sneq/internal/job"
)

// Coarser starts a level from the map of its sample. Each row begins at the row that was sampled from its run of the
// partition's order, which is most often of the same cell. Exaggeration does the rest, so a second search gains nothing.
func Coarser(level *descend.Stage) descend.Start {
	fill := func(ctx context.Context, env *graph.Env, y []float32, places []uint32) error {
		sampled, err := level.Load(ctx, env.Store)
		if err != nil {
			return err
		}
		var size float64
		for _, v := range sampled {
			size += math.Abs(float64(v)) / float64(len(sampled))
		}
		env.Kernels.Blend(sampled, float32(job.CoarserSize/size), sampled, 0)
		dims, rows, count := level.Options.Dims, len(places), level.Layout.Rows
		for i := range count {
			for place := i * rows / count; place < (i+1)*rows/count; place++ {
				copy(y[place*dims:][:dims], sampled[i*dims:])
			}
		}
		return nil
	}
	return descend.Start{Name: job.InitCoarser, Needs: []graph.Ref{level}, Fill: fill}
}
