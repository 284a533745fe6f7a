package coordinator_test

import (
	"math"
	"testing"
)

// alongAxes returns the share of a curve's length, in steps of ten rows, that is within half a degree of an axis.
func alongAxes(y []float32) float64 {
	var along, whole float64
	for i := 20; i < len(y); i += 2 {
		dx, dy := math.Abs(float64(y[i]-y[i-20])), math.Abs(float64(y[i+1]-y[i-19]))
		whole += math.Hypot(dx, dy)
		if min(dx, dy) < max(dx, dy)*math.Tan(math.Pi/360) {
			along += math.Hypot(dx, dy)
		}
	}
	return along / whole
}

func TestAThinCurveDoesNotSnapToTheMesh(t *testing.T) {
	t.Parallel()
	line := table{width: 3}
	for i := range 3000 {
		line.values = append(line.values, float64(i), 0, 0)
	}
	c, j := threads(2)(t, t.TempDir()), cold(line)
	got := run(t, c, j)
	j.Options.Repulsion = "tree"
	tree := run(t, c, j)
	if share := alongAxes(got.Y); share > 0.03 || got.Report.KL > 1.05*tree.Report.KL {
		t.Errorf("%.1f%% of the curve runs along an axis, and KL is %g against %g", 100*share, got.Report.KL, tree.Report.KL)
	}
	if got.Report.Options.Repulsion != "mesh" || !noted(got, "curves thinner than") {
		t.Errorf("the report is %+v", got.Report)
	}
}
