package coordinator

import (
	"cmp"
	"context"

	"github.com/sneq/sneq/internal/numeric/descent"
	"github.com/sneq/sneq/internal/numeric/force"
	"github.com/sneq/sneq/internal/numeric/par"
	"github.com/sneq/sneq/internal/task"
)

// pointsAtOnce is the number of points in one piece of the coordinator's parallel work.
const pointsAtOnce = 4096

// gaussian is what the objectives with a Gaussian kernel share: sums over a crowd, as package force
// defines them, which the workers find if they are exact and the coordinator's mesh otherwise.
type gaussian struct {
	*descend
	mesh *force.GaussianMesh // nil when exact
	// points is a crowd. near has its sums under the images' own masses, and back under those of a second pass.
	points     []float32
	near, back task.Sums
	// edges has the sums over P.
	edges task.Sums
}

func newGaussian(s *descend) gaussian {
	g := gaussian{descend: s}
	if s.options.Repulsion == "mesh" {
		g.mesh = force.NewGaussianMesh(s.runner.Kernels, s.Pool, s.layout.axes())
	}
	return g
}

// eachPoint visits every image of every row.
func (g *gaussian) eachPoint(visit func(i int)) {
	g.Pool.Ranges(g.layout.rows*g.layout.images, pointsAtOnce, func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			visit(i)
		}
	})
}

// crowd sums over the map with a log mass for each point. each asks that every point's sums be accurate.
func (g *gaussian) crowd(ctx context.Context, dst *task.Sums, y []float32, phase descent.Phase, each bool, logMass func(i int) float32) error {
	axes := g.layout.axes()
	g.points = par.Resize(g.points, g.layout.rows*g.layout.images*(axes+1))
	g.eachPoint(func(i int) {
		point := g.points[i*(axes+1):][:axes+1]
		for axis := range axes {
			point[axis] = y[i*axes+axis]
		}
		point[axes] = logMass(i)
	})
	if g.mesh != nil {
		dst.Repulsion = par.Resize(dst.Repulsion, len(g.points))
		g.mesh.Sum(dst.Repulsion, g.points, each)
		return nil
	}
	f := g.forces(phase, force.GaussianSumRound)
	f.Images = g.layout.images
	return g.sum(ctx, f, g.points, dst, func() {})
}

func unitMass(int) float32 { return 0 }

// of returns a point's mean offset and log sum.
func (g *gaussian) of(sums *task.Sums, i int) (offset []float32, log float32) {
	axes := g.layout.axes()
	return sums.Repulsion[i*(axes+1):][:axes], sums.Repulsion[i*(axes+1)+axes]
}

// alongside runs a round over P, and the crowds' work: at the same time if that needs no workers.
func (g *gaussian) alongside(ctx context.Context, f task.Forces, y []float32, crowds func() error) error {
	if g.mesh == nil {
		if err := crowds(); err != nil {
			return err
		}
		return g.sum(ctx, f, y, &g.edges, func() {})
	}
	var failure error
	err := g.sum(ctx, f, y, &g.edges, func() { failure = crowds() })
	return cmp.Or(err, failure)
}
