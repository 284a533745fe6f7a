package descent

import (
	"context"
	"errors"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/sneq/sneq/internal/numeric/par"
	"github.com/sneq/sneq/internal/numeric/random"
	"github.com/sneq/sneq/internal/numeric/simd"
)

// A field is an objective given by its gradient, a coordinate at a time.
type field func(i int, y float32, phase Phase) float32

func (f field) Gradient(_ context.Context, dst, y []float32, phase Phase) error {
	if f == nil {
		return errLost
	}
	for i, v := range y {
		dst[i] = f(i, v, phase)
	}
	return nil
}

func (field) Cost(context.Context, []float32, Phase) (float64, error) {
	return 0, errors.ErrUnsupported
}

var errLost = errors.New("lost")

// bowl draws each coordinate to a place of its own.
func bowl(i int, y float32, phase Phase) float32 {
	return float32(phase.Exaggeration) * (y - float32(i%7))
}

func newDescent(k simd.Kernels, threads, dims int, f field, iterations ...int) *Descent {
	d := &Descent{Kernels: k, Pool: par.NewPool(threads), Objective: f, Dims: dims, Seed: 1}
	for i, n := range iterations {
		d.Phases = append(d.Phases, Phase{
			Iterations: n, Exaggeration: float64(i + 1), Optimiser: Optimiser{Rate: 0.3, Momentum: 0.8, MaxStep: 1.5},
		})
	}
	return d
}

func start(coordinates int) *State {
	y := make([]float32, coordinates)
	for i := range y {
		y[i] = float32(random.Normal(9, 0, i))
	}
	return NewState(y)
}

func clone(s *State) *State {
	return &State{s.Iteration, slices.Clone(s.Y), slices.Clone(s.Velocity), slices.Clone(s.Gains)}
}

func runTo(t *testing.T, d *Descent, s *State, iteration int) *State {
	t.Helper()
	for s.Iteration < iteration {
		if err := d.Step(t.Context(), s); err != nil {
			t.Fatal(err)
		}
	}
	return s
}

// plainStep is one iteration down the bowl, in float64. It also returns how many rows it clipped.
func plainStep(s *State, phase Phase, dims int) (y, velocity, gains []float64, clipped int) {
	o, mean := phase.Optimiser, make([]float64, dims)
	for lo := 0; lo < len(s.Y); lo += dims {
		length := 0.0
		for i := lo; i < lo+dims; i++ {
			g, v, gain := float64(bowl(i, s.Y[i], phase)), float64(s.Velocity[i]), float64(s.Gains[i])+0.2
			if g*v > 0 {
				gain = 0.8*float64(s.Gains[i]) + 0.01
			}
			gains, velocity = append(gains, gain), append(velocity, o.Momentum*v-o.Rate*gain*g)
			length = math.Hypot(length, velocity[i])
		}
		clipped += simd.Bit(length > o.MaxStep)
		for i := lo; i < lo+dims; i++ {
			velocity[i] *= min(1, o.MaxStep/length)
			y = append(y, float64(s.Y[i])+velocity[i])
			mean[i-lo] += y[i] / float64(len(s.Y)/dims)
		}
	}
	for i := range y {
		y[i] -= mean[i%dims]
	}
	return y, velocity, gains, clipped
}

func TestStepMatchesPlainFloat64(t *testing.T) {
	for _, k := range simd.Available() {
		for dims := 1; dims <= 3; dims++ {
			for _, rows := range []int{7, chunk/dims + 13} {
				d, s, clipped := newDescent(k, 3, dims, bowl, 8), start(rows*dims), 0
				for s.Iteration < 8 {
					y, velocity, gains, n := plainStep(s, d.Phases[0], dims)
					runTo(t, d, s, s.Iteration+1)
					clipped += n
					for i := range y {
						miss := max(math.Abs(float64(s.Y[i])-y[i]), math.Abs(float64(s.Velocity[i])-velocity[i]),
							math.Abs(float64(s.Gains[i])-gains[i]))
						if !(miss < 1e-5) {
							t.Fatalf("%s, %d × %d: coordinate %d is off by %.2g at iteration %d",
								k.Name(), rows, dims, i, miss, s.Iteration)
						}
					}
				}
				if clipped == 0 || clipped == 8*rows {
					t.Errorf("%d × %d: %d steps were clipped, want some but not all", rows, dims, clipped)
				}
			}
		}
	}
}

func TestARoundedStepIsThePlainOneToSixteenBits(t *testing.T) {
	for _, k := range simd.Available() {
		for dims := 1; dims <= 3; dims++ {
			plain, rounded := newDescent(k, 2, dims, bowl, 4), newDescent(k, 2, dims, bowl, 4)
			rounded.Phases[0].Rounded = true
			before := runTo(t, rounded, start(8*chunk+6*simd.Period), 2)
			want, got := runTo(t, plain, clone(before), 3), runTo(t, rounded, clone(before), 3)
			simd.Round(want.Y, want.Y, before.Y)
			if !reflect.DeepEqual(got, want) {
				t.Errorf("%s, %d dimensions: the states differ", k.Name(), dims)
			}
		}
	}
}

func TestAStepIsClippedByItsLengthNotItsAxes(t *testing.T) {
	for _, g := range []float32{3, 1e30} { // the first makes a step of 1.08 along each axis
		s := runTo(t, newDescent(simd.Portable, 1, 3, func(int, float32, Phase) float32 { return g }, 1), start(6), 1)
		if got, want := float64(s.Velocity[0]), -1.5/math.Sqrt(3); !(math.Abs(got-want) < 1e-6) {
			t.Errorf("a gradient of %v gives a step of %v, want %v", g, got, want)
		}
	}
}

func TestASavedStateContinuesToTheSameBytes(t *testing.T) {
	coordinates := 9*chunk + 6
	if testing.Short() {
		coordinates = chunk + 6
	}
	for _, k := range simd.Available() {
		d, s := newDescent(k, 1, 3, bowl, 3, 3), start(coordinates)
		var saved []*State
		for _, iteration := range []int{0, 1, 2, 3, 4} {
			saved = append(saved, clone(runTo(t, d, s, iteration)))
		}
		runTo(t, d, s, 6)
		for from, resumed := range saved {
			if !reflect.DeepEqual(runTo(t, newDescent(k, 2+from, 3, bowl, 3, 3), resumed, 6), s) {
				t.Errorf("%s: resuming at iteration %d on %d threads gives another state", k.Name(), from, 2+from)
			}
		}
	}
}

func TestPhasesRunInOrderWithJitterBetween(t *testing.T) {
	var seen []float64
	d := newDescent(simd.Portable, 1, 1, func(i int, _ float32, phase Phase) float32 {
		if i == 0 {
			seen = append(seen, phase.Exaggeration)
		}
		return 0
	}, 0, 2, 0, 2)
	for iteration, jittered := range []bool{false, true, false, false} {
		s := NewState([]float32{1, 1, -2})
		s.Iteration = iteration
		if y := runTo(t, d, s, iteration+1).Y; (y[0] != y[1]) != jittered || simd.Abs(y[0]-1) > 1e-4 {
			t.Errorf("after iteration %d two copies are at %v", iteration+1, y[:2])
		}
	}
	if want := []float64{2, 2, 4, 4}; !slices.Equal(seen, want) {
		t.Errorf("the exaggerations were %v, want %v", seen, want)
	}
}

func TestAShrinkingMapKeepsItsShape(t *testing.T) {
	d := newDescent(simd.Portable, 1, 1, func(_ int, y float32, _ Phase) float32 { return y }, 2000)
	y := runTo(t, d, NewState([]float32{-1, 1, -1, 1}), 2000).Y
	if size := simd.Abs(y[0]); !(size >= minSize/16 && size < 1e-3) || y[1] != -y[0] {
		t.Errorf("the map is %v", y)
	}
}

func TestANonFiniteMapIsAnError(t *testing.T) {
	for _, k := range simd.Available() {
		for _, bad := range []float64{math.NaN(), math.Inf(1), math.Inf(-1)} {
			for _, at := range []int{0, 49} { // in a whole vector, and in the remainder
				gradient := func(i int, _ float32, _ Phase) float32 { return [2]float32{1, float32(bad)}[simd.Bit(i == at)] }
				d := newDescent(k, 1, 2, gradient, 5)
				if err := d.Step(t.Context(), start(50)); err == nil || !strings.Contains(err.Error(), "finite at iteration 1") {
					t.Errorf("%s: a gradient of %v at %d gave %v", k.Name(), bad, at, err)
				}
			}
		}
	}
}

func TestAFailedGradientLeavesTheState(t *testing.T) {
	s := start(10)
	if err := newDescent(simd.Portable, 1, 2, nil, 5).Step(t.Context(), s); !errors.Is(err, errLost) || !reflect.DeepEqual(s, start(10)) {
		t.Errorf("got %v and the state %+v", err, s)
	}
}

func TestAMapGrowsEvenlyToItsSizeAndIsNeverShrunk(t *testing.T) {
	size := func(s *State) (mean float64) {
		for _, v := range s.Y {
			mean += math.Abs(float64(v)) / float64(len(s.Y))
		}
		return mean
	}
	still := func(int, float32, Phase) float32 { return 0 }
	for _, factor := range []float64{16, 0.5} {
		d, s := newDescent(simd.Available()[0], 2, 2, still, 8), start(2*chunk+10)
		first := size(s)
		d.Phases[0].GrowTo = factor * first
		for _, done := range []int{2, 4, 8} {
			if got, want := size(runTo(t, d, s, done))/first, math.Pow(max(factor, 1), float64(done)/8); math.Abs(got/want-1) > 0.01 {
				t.Errorf("after %d of 8 iterations towards %g times its size, the map has %g times", done, factor, got)
			}
		}
	}
}
