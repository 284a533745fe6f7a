package objective

import (
	"context"
	"math"

	"github.com/sneq/sneq/internal/numeric/descent"
	"github.com/sneq/sneq/internal/numeric/force"
	"github.com/sneq/sneq/internal/numeric/par"
)

// springReach is the separation of two images at which the force of their spring stops growing.
const springReach = 0.05

// mixtureSNE is SNE's cost with several images of each row (Hinton and Roweis 2002). In the terms of
// force.Mixture, with Tᵤ = Σᵥ tᵤᵥ and rᵤᵥ = πᵥ exp(-d²) / Zᵤ,
//
//	∂C/∂yᵤ = 2 Σᵥ (tᵤᵥ + tᵥᵤ - Tᵤ rᵤᵥ - Tᵥ rᵥᵤ)(yᵤ - yᵥ),    ∂C/∂log πᵤ = Σᵥ (Tᵥ rᵥᵤ - tᵥᵤ) - Tᵤ.
//
// That takes three rounds: for Z, for t, and for the sums over Tᵥ rᵥᵤ. Cost leaves out the springs.
type mixtureSNE struct {
	gaussian
	logShares []float64
	images    []float32 // what force.Images reads
}

func newMixtureSNE(c Config) descent.Objective { return &mixtureSNE{gaussian: newGaussian(c)} }

// attract runs the first two rounds.
func (m *mixtureSNE) attract(ctx context.Context, y []float32, phase descent.Phase, cost bool) error {
	l, axes := m.Layout, m.Layout.Axes()
	m.logShares, m.images = par.Resize(m.logShares, l.Rows*l.Images), par.Resize(m.images, l.Rows*l.Images*(axes+2))
	for row := range l.Rows {
		l.logProportions(m.logShares[row*l.Images:][:l.Images], y, row)
	}
	if err := m.sumGaussians(ctx, &m.near, y, phase, true, func(u int) float32 { return float32(m.logShares[u]) }); err != nil {
		return err
	}
	m.eachPoint(func(u int) {
		image := m.images[u*(axes+2):][:axes+2]
		copy(image, m.points[u*(axes+1):][:axes+1])
		_, image[axes+1] = m.of(&m.near, u)
	})
	round := Round{Kind: force.MixtureRound, Phase: phase, Images: l.Images, Cost: cost}
	return m.Forces.Sum(ctx, &m.edges, round, m.images, func() {})
}

func (m *mixtureSNE) Gradient(ctx context.Context, dst, y []float32, phase descent.Phase) error {
	l, axes := m.Layout, m.Layout.Axes()
	if err := m.attract(ctx, y, phase, false); err != nil {
		return err
	}
	attracted := func(u int) (pull []float32, logOut, in float32) {
		sums := m.edges.Attraction[u*(axes+2):]
		return sums[:axes], sums[axes], sums[axes+1]
	}
	err := m.sumGaussians(ctx, &m.back, y, phase, true, func(v int) float32 {
		_, logOut, _ := attracted(v)
		_, logZ := m.of(&m.near, v)
		return logOut - logZ
	})
	if err != nil {
		return err
	}
	n, weights := float64(l.Rows), dst[l.Coordinates():]
	scale, exaggeration := float32(0.5/n), float32(phase.Exaggeration)
	m.eachPoint(func(u int) {
		pull, logOut, in := attracted(u)
		away, _ := m.of(&m.near, u)
		back, logChosen := m.of(&m.back, u)
		out, chosen, spring := probability(float64(logOut), 1), probability(m.logShares[u]+float64(logChosen), n), m.spring(y, u)
		for axis := range axes {
			dst[u*axes+axis] = scale * (exaggeration*pull[axis] - out*away[axis] - chosen*back[axis] + spring[axis]/2)
		}
		if l.Learnt {
			weights[u] = scale / 2 * (chosen - in - out)
		}
	})
	// From log π to the weights whose softmax it is.
	for first := 0; first < len(weights); first += l.Images {
		var total float32
		for _, g := range weights[first:][:l.Images] {
			total += g
		}
		for u := first; u < first+l.Images; u++ {
			weights[u] -= probability(m.logShares[u], 1) * total
		}
	}
	return nil
}

// spring returns the gradient of the springs between an image and the others of its row.
func (m *mixtureSNE) spring(y []float32, u int) (gradient [3]float32) {
	axes, first := m.Layout.Axes(), u-u%m.Layout.Images
	for v := first; v < first+m.Layout.Images && m.Spring > 0; v++ {
		var d [3]float32
		for axis := range axes {
			d[axis] = y[u*axes+axis] - y[v*axes+axis]
		}
		stiffness := float32(m.Spring / max(math.Sqrt(float64(d[0]*d[0]+d[1]*d[1]+d[2]*d[2])), springReach))
		for axis := range axes {
			gradient[axis] += stiffness * d[axis]
		}
	}
	return gradient
}

func (m *mixtureSNE) Cost(ctx context.Context, y []float32, phase descent.Phase) (float64, error) {
	err := m.attract(ctx, y, phase, true)
	return max(force.Total(m.edges.Cost)-m.Forces.Entropy(phase), 0), err
}
