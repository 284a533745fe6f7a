package descent

import "context"

const (
	// alignLoss is the share of its cost that a map gives up to keep its size. One that has outgrown it would lose more.
	alignLoss  = 0.005
	alignSteps = 5
)

// Align returns a finished map moved so that its known rows have the centre that they had, and as
// near to their old size as alignLoss allows. A descent never stops spreading a map, for ever less
// gain, so each map in a series would otherwise be larger than the last.
func (d *Descent) Align(ctx context.Context, y []float32, e *Earlier) ([]float32, error) {
	oldCentre, oldRadius := e.extent(e.Y)
	centre, radius := e.extent(y)
	aligned := make([]float32, len(y))
	scale := func(by float64) []float32 {
		for i, v := range y {
			aligned[i] = float32((float64(v)-centre[i%d.Dims])*by + oldCentre[i%d.Dims])
		}
		return aligned
	}
	if radius <= oldRadius {
		return scale(1), nil
	}
	phase := d.Phases[len(d.Phases)-1]
	free, err := d.Objective.Cost(ctx, y, phase)
	if err != nil {
		return nil, err
	}
	// Bisection, after a first try of the old size itself.
	tooSmall, allowed, by := oldRadius/radius, 1.0, oldRadius/radius
	for range alignSteps {
		cost, err := d.Objective.Cost(ctx, scale(by), phase)
		switch {
		case err != nil:
			return nil, err
		case cost > free*(1+alignLoss):
			tooSmall = by
		default:
			allowed = by
		}
		if allowed == tooSmall {
			break
		}
		by = (tooSmall + allowed) / 2
	}
	return scale(allowed), nil
}
