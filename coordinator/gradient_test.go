package coordinator_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"

	"github.com/sneq/sneq/coordinator"
	"github.com/sneq/sneq/internal/job"
)

// A problem is a table of dissimilarities, with d(i, j) ≠ d(j, i), and its p(j|i) as the 2002 paper has
// it: a Gaussian over row i alone. Its methods are the costs, written out plainly.
type problem struct {
	n     int
	input table
	p     [][]float64
	job.Options
}

func newProblem(method string, n int, perplexity, least float64) *problem {
	random := rand.New(rand.NewPCG(1, 2))
	q := &problem{n: n, input: table{width: n}, Options: job.MethodDefaults(job.DefaultPreset, method)}
	q.Metric, q.Perplexity, q.Neighbors, q.MinAffinity = job.Precomputed, []float64{perplexity}, n-1, least
	for i := range n {
		d, p := make([]float64, n), make([]float64, n)
		for j := range d {
			d[j] = 1 + random.Float64()
		}
		d[i] = 0
		for low, high := 0.0, 200.0; high-low > 1e-12; {
			beta, entropy := (low+high)/2, 0.0
			for j := range p {
				p[j] = math.Exp(-beta * (d[j]*d[j] - 1))
			}
			p[i] = 0
			floats.Scale(1/floats.Sum(p), p)
			for _, v := range p {
				entropy -= xLogRatio(v, 1)
			}
			if entropy > math.Log(perplexity) {
				low = beta
			} else {
				high = beta
			}
		}
		for j, v := range p {
			if v < least {
				p[j] = 0
			}
		}
		floats.Scale(1/floats.Sum(p), p)
		q.input.values, q.p = append(q.input.values, d...), append(q.p, p)
	}
	return q
}

func xLogRatio(p, q float64) float64 {
	if p == 0 {
		return 0
	}
	return p * math.Log(p/q)
}

func (q *problem) squared(y []float64, u, v int) float64 {
	d := floats.Distance(y[u*q.Dims:][:q.Dims], y[v*q.Dims:][:q.Dims], 2)
	return d * d
}

// joint is the cost of symmetric SNE and UNI-SNE.
func (q *problem) joint(y []float64) (cost float64) {
	z, n := -float64(q.n), float64(q.n)
	for pair := range q.n * q.n {
		z += math.Exp(-q.squared(y, pair/q.n, pair%q.n))
	}
	for pair := range q.n * q.n {
		i, j := pair/q.n, pair%q.n
		cost += xLogRatio((q.p[i][j]+q.p[j][i])/2/n, (1-q.Background)*math.Exp(-q.squared(y, i, j))/z+q.Background/(n*(n-1)))
	}
	return cost
}

// conditional is the cost of mixture SNE, and so of SNE.
func (q *problem) conditional(y []float64) (cost float64) {
	shares := make([]float64, q.n*q.Images)
	copy(shares, y[len(shares)*q.Dims:])
	for row := range slices.Chunk(shares, q.Images) {
		total := floats.LogSumExp(row)
		for b := range row {
			row[b] = math.Exp(row[b] - total)
		}
	}
	for i := range q.n {
		chosen := make([]float64, q.n)
		for u := i * q.Images; u < (i+1)*q.Images; u++ {
			r := make([]float64, q.n)
			for v, share := range shares {
				r[v/q.Images] += share * math.Exp(-q.squared(y, u, v))
			}
			r[i] = 0
			floats.AddScaled(chosen, shares[u]/floats.Sum(r), r)
		}
		for j, p := range q.p[i] {
			cost += xLogRatio(p, chosen[j])
		}
	}
	return cost
}

// springs is the energy between the two images of each row.
func (q *problem) springs(y []float64) (energy float64) {
	for i := 0; i < q.n && q.Spring > 0; i++ {
		d := math.Sqrt(q.squared(y, 2*i, 2*i+1))
		near := min(d, 0.05)
		energy += q.Spring * (near*near/0.1 + d - near)
	}
	return energy
}

// values returns a random map with any free weights, in which one row is isolated and one has its images close.
func (q *problem) values(spread float64) []float64 {
	random, coordinates := rand.New(rand.NewPCG(3, 4)), q.n*q.Images*q.Dims
	y := make([]float64, coordinates)
	if q.Images > 1 && q.Proportions == job.Learnt {
		y = make([]float64, coordinates+q.n*q.Images)
	}
	for i := range y {
		y[i] = float64(float32(spread * random.NormFloat64()))
	}
	for axis := range q.Dims {
		y[q.Dims+axis] = float64(float32(y[axis] + 0.01*spread))
	}
	y[coordinates-1] = float64(float32(9 * spread))
	return y
}

// measure returns sneq's cost and gradient.
func (q *problem) measure(t *testing.T, y []float64) (cost float64, gradient []float64) {
	t.Helper()
	j := coordinator.Job{Input: q.input, Options: q.Options}
	objective, phase, err := coordinator.ObjectiveFor(t.Context(), threads(2)(t, t.TempDir()), j)
	narrow, dst := make([]float32, len(y)), make([]float32, len(y))
	for i, v := range y {
		narrow[i] = float32(v)
	}
	if err == nil {
		err = objective.Gradient(t.Context(), dst, narrow, phase)
	}
	if err == nil {
		cost, err = objective.Cost(t.Context(), narrow, phase)
	}
	if err != nil {
		t.Fatal(err)
	}
	for _, v := range dst {
		gradient = append(gradient, float64(v))
	}
	return cost, gradient
}

func wantClose(t *testing.T, what string, got, want []float64, tolerance float64) {
	t.Helper()
	if miss := floats.Distance(got, want, 2); !(miss <= tolerance*floats.Norm(want, 2)) {
		t.Errorf("%s is off by %.2g of its size", what, miss/floats.Norm(want, 2))
	}
}

func TestGradientsMatchFiniteDifferences(t *testing.T) {
	for name, test := range map[string]struct {
		method string
		least  float64
		set    func(*job.Options)
	}{
		"SNE":                   {job.SNE, 0, func(*job.Options) {}},
		"SNE in 3-D, sparse":    {job.SNE, 0.02, func(o *job.Options) { o.Dims = 3 }},
		"SNE on a mesh":         {job.SNE, 0, func(o *job.Options) { o.Repulsion = "mesh" }},
		"symmetric":             {job.SymmetricSNE, 0, func(*job.Options) {}},
		"symmetric on 1-D mesh": {job.SymmetricSNE, 0.02, func(o *job.Options) { o.Dims, o.Repulsion = 1, "mesh" }},
		"UNI":                   {job.UniSNE, 0, func(o *job.Options) { o.Dims, o.Kernels = 3, "portable" }},
		"UNI on a mesh":         {job.UniSNE, 0, func(o *job.Options) { o.Background, o.Repulsion = 0.6, "mesh" }},
		"mixture":               {job.MixtureSNE, 0, func(*job.Options) {}},
		"three images, sparse":  {job.MixtureSNE, 0.02, func(o *job.Options) { o.Images, o.Dims, o.Kernels = 3, 1, "portable" }},
		"halves and a spring":   {job.MixtureSNE, 0, func(o *job.Options) { o.Dims, o.Proportions, o.Spring = 3, job.Equal, 0.5 }},
	} {
		t.Run(name, func(t *testing.T) {
			q := newProblem(test.method, 19, 5, test.least)
			test.set(&q.Options)
			reference, factor, tolerance := q.conditional, 4*float64(q.n), 5e-4 // P has 12 bits
			if test.method == job.SymmetricSNE || test.method == job.UniSNE {
				reference, factor = q.joint, 4
			}
			if q.Repulsion == "mesh" {
				tolerance = 3e-3
			}
			y := q.values(1)
			cost, got := q.measure(t, y)
			scaled := func(y []float64) float64 { return (reference(y) + q.springs(y)) / factor }
			want := fd.Gradient(nil, scaled, y, &fd.Settings{Formula: fd.Central})
			coordinates := q.n * q.Images * q.Dims
			wantClose(t, "the cost", []float64{cost}, []float64{reference(y)}, tolerance)
			wantClose(t, "the positions' gradient", got[:coordinates], want[:coordinates], tolerance)
			wantClose(t, "the weights' gradient", got[coordinates:], want[coordinates:], tolerance)
		})
	}
}

func TestMethodsMeetAtTheirLimits(t *testing.T) {
	for _, test := range []struct {
		general, special string
		set              func(*job.Options)
	}{
		{job.MixtureSNE, job.SNE, func(o *job.Options) { o.Images = 1 }},
		{job.UniSNE, job.SymmetricSNE, func(o *job.Options) { o.Background = 0 }},
		{job.UniSNE, job.SymmetricSNE, func(o *job.Options) { o.Background = 1e-30 }}, // which takes UNI-SNE's own path
	} {
		general, special := newProblem(test.general, 40, 6, 0), newProblem(test.special, 40, 6, 0)
		test.set(&general.Options)
		y := special.values(0.5)
		cost, gradient := general.measure(t, y)
		wantCost, wantGradient := special.measure(t, y)
		wantClose(t, test.general+"'s cost", []float64{cost}, []float64{wantCost}, 2e-4)
		wantClose(t, test.general+"'s gradient", gradient, wantGradient, 5e-4)
	}
}

// As the input kernels widen, SNE's cost tends to Σᵢ ½ Varⱼ(δ² - d²), where δ² = -log p(j|i) + a constant
// is the scaled squared dissimilarity: the mismatch of centred squared distances.
func TestWideKernelsApproachScaling(t *testing.T) {
	const n = 300
	last := math.Inf(1)
	for _, perplexity := range []float64{150, 270, 298} {
		q, limit := newProblem(job.SNE, n, perplexity, 0), 0.0
		y := q.values(0.25 * math.Pow(math.Log((n-1)/perplexity), 0.25))
		y[len(y)-1] = 0
		for i, p := range q.p {
			var mean, square float64
			for j := range p {
				if j != i {
					gap := -math.Log(p[j]) - q.squared(y, i, j)
					mean, square = mean+gap/(n-1), square+gap*gap/(n-1)
				}
			}
			limit += (square - mean*mean) / 2
		}
		cost, _ := q.measure(t, y)
		miss := math.Abs(cost/limit - 1)
		if !(miss < last/2) {
			t.Errorf("at perplexity %g the cost is %g and its limit %g, which is not much closer than before", perplexity, cost, limit)
		}
		last = miss
	}
	if last > 0.02 {
		t.Errorf("the cost ends %.1f%% from its limit", 100*last)
	}
}
