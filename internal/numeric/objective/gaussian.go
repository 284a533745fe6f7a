package objective

import (
	"cmp"
	"context"

	"github.com/sneq/sneq/internal/numeric/descent"
	"github.com/sneq/sneq/internal/numeric/force"
	"github.com/sneq/sneq/internal/numeric/par"
)

// pointsAtOnce is the number of points in one piece of the coordinator's parallel work.
const pointsAtOnce = 4096

// gaussian is what the objectives with a Gaussian kernel share: sums of Gaussians, as package force
// defines them, which the workers find if they are exact and the coordinator's mesh otherwise.
type gaussian struct {
	Config
	mesh *force.GaussianMesh // nil when exact
	// points has the position and log mass of each image. near has the sums under their own masses,
	// and back under those of a second pass.
	points     []float32
	near, back Sums
	// edges has the sums over P.
	edges Sums
}

func newGaussian(c Config) gaussian {
	g := gaussian{Config: c}
	if c.Repulsion == "mesh" {
		g.mesh = force.NewGaussianMesh(c.Kernels, c.Pool, c.Layout.Axes())
	}
	return g
}

// eachPoint visits every image of every row.
func (g *gaussian) eachPoint(visit func(i int)) {
	g.Pool.Ranges(g.Layout.Rows*g.Layout.Images, pointsAtOnce, func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			visit(i)
		}
	})
}

// sumGaussians sums over the map with a log mass for each point. each asks that every point's sums be accurate.
func (g *gaussian) sumGaussians(ctx context.Context, dst *Sums, y []float32, phase descent.Phase, each bool,
	logMass func(i int) float32,
) error {
	axes := g.Layout.Axes()
	g.points = par.Resize(g.points, g.Layout.Rows*g.Layout.Images*(axes+1))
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
	round := Round{Kind: force.GaussianSumRound, Phase: phase, Images: g.Layout.Images}
	return g.Forces.Sum(ctx, dst, round, g.points, func() {})
}

func unitMass(int) float32 { return 0 }

// of returns a point's mean offset and log sum.
func (g *gaussian) of(sums *Sums, i int) (offset []float32, log float32) {
	axes := g.Layout.Axes()
	return sums.Repulsion[i*(axes+1):][:axes], sums.Repulsion[i*(axes+1)+axes]
}

// alongside runs a round over P, and the sums of Gaussians: at the same time if those need no workers.
func (g *gaussian) alongside(ctx context.Context, round Round, y []float32, gaussians func() error) error {
	if g.mesh == nil {
		if err := gaussians(); err != nil {
			return err
		}
		return g.Forces.Sum(ctx, &g.edges, round, y, func() {})
	}
	var failure error
	err := g.Forces.Sum(ctx, &g.edges, round, y, func() { failure = gaussians() })
	return cmp.Or(err, failure)
}
