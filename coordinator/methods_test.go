package coordinator_test

import (
	"context"
	"math"
	"slices"
	"testing"

	"github.com/sneq/sneq/coordinator"
	"github.com/sneq/sneq/internal/job"
)

func withMethod(method string, m table, iterations int) coordinator.Job {
	o := job.MethodDefaults(job.DefaultPreset, method)
	o.Perplexity, o.Iterations = []float64{5}, iterations
	return coordinator.Job{Input: m, Options: o}
}

var family = map[string]struct {
	method string
	set    func(*job.Options)
}{
	"exact SNE, annealed":     {job.SNE, func(o *job.Options) { o.Repulsion, o.AnnealFrom, o.MinAffinity = "exact", 12, 1e-3 }},
	"mesh SNE":                {job.SNE, func(o *job.Options) { o.Repulsion = "mesh" }},
	"symmetric, flattened":    {job.SymmetricSNE, func(o *job.Options) { o.ExtraDims = 1 }},
	"mesh UNI":                {job.UniSNE, func(o *job.Options) { o.Repulsion = "mesh" }},
	"mixture, flattened":      {job.MixtureSNE, func(o *job.Options) { o.ExtraDims = 1 }},
	"t-SNE with every remedy": {job.TSNE, func(o *job.Options) { o.ExtraDims, o.AnnealFrom, o.Jitter = 1, 12, 0.1 }},
}

func TestEveryMethodGivesTheSameBytesOverNATSAndAfterAResume(t *testing.T) {
	rows := 4200 // two blocks
	if testing.Short() {
		rows = 300
	}
	local, remote := threads(1)(t, t.TempDir()), embedded(t, t.TempDir())
	for name, test := range family {
		t.Run(name, func(t *testing.T) {
			j := withMethod(test.method, blobs(rows, 4), 5)
			test.set(&j.Options)
			want := run(t, local, j)
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			if _, err := coordinator.Run(ctx, atIteration(remote, 2, cancel), j); err == nil {
				t.Fatal("the run was not interrupted")
			}
			got := run(t, remote, j)
			wantSame(t, got, want)
			if got.Report.ResumedFrom == 0 || !slices.Equal(got.Images, want.Images) {
				t.Errorf("it resumed from iteration %d, or the images differ", got.Report.ResumedFrom)
			}
		})
	}
}

func TestEveryMethodKeepsBlobsApart(t *testing.T) {
	c := threads(2)(t, t.TempDir())
	for name, test := range family {
		t.Run(name, func(t *testing.T) {
			j := withMethod(test.method, blobs(120, 8), 0)
			test.set(&j.Options)
			before := run(t, c, j)
			j.Options.Iterations = 300
			after := run(t, c, j)
			if p := purity(after); len(after.Y) != 240 || p < 0.95 || !(after.Report.KL < before.Report.KL/2) {
				t.Errorf("purity is %.2f, and KL went from %.2f to %.2f", p, before.Report.KL, after.Report.KL)
			}
		})
	}
}

func TestGaussianMethodsSurviveHardTables(t *testing.T) {
	copies, far := blobs(4, 3), blobs(60, 2)
	copies.values, far.values[0] = slices.Repeat(copies.values, 15), 1e9
	c := threads(2)(t, t.TempDir())
	for name, test := range family {
		for _, j := range []coordinator.Job{
			withMethod(test.method, blobs(2, 3), 20), withMethod(test.method, copies, 60), {Input: blobs(60, 3), Start: far},
		} {
			if j.Start != nil {
				j.Options = withMethod(test.method, far, 20).Options
				j.Options.Init = job.InitFile
			}
			test.set(&j.Options)
			j.Options.Perplexity, j.Options.AnnealFrom = nil, 0
			if r, err := coordinator.Run(t.Context(), c, j); err != nil || !(r.Report.KL >= 0 && r.Report.KL < math.MaxFloat64) {
				t.Errorf("%s on %d values: %v", name, len(j.Input.(table).values), err)
			}
		}
	}
}

// A line cannot hold a circle, so a mixture puts the points at the cut at both ends.
// Most seeds cut it twice, which costs more.
func TestAMixtureOpensACircle(t *testing.T) {
	const n = 30
	circle := table{width: 2}
	for i := range n {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / n)
		circle.values = append(circle.values, cos, sin)
	}
	j := coordinator.Job{Input: circle, Options: job.Defaults("mixture-2002")}
	j.Options.Dims, j.Options.Perplexity, j.Options.Iterations, j.Options.Restarts = 1, []float64{8}, 500, 30
	r, spanning := undisturbed(t, j), 0
	length := slices.Max(r.Y) - slices.Min(r.Y)
	for row := range slices.Chunk(r.Images, 4) {
		if math.Abs(float64(row[0]-row[2])) > 0.85*float64(length) {
			spanning++
		}
	}
	if spanning < 1 || spanning > 6 {
		t.Errorf("%d rows lie at both ends: %v", spanning, r.Images)
	}
}
