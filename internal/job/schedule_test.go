package job

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/sneq/sneq/internal/invalid"
	"github.com/sneq/sneq/internal/numeric/descent"
)

func TestPresetsHaveTheirPapersSchedules(t *testing.T) {
	phase := func(iterations int, exaggeration float64, o descent.Optimiser) descent.Phase {
		return descent.Phase{Iterations: iterations, Affinities: "p", Exaggeration: exaggeration, Optimiser: o}
	}
	for preset, want := range map[string][]descent.Phase{
		DefaultPreset: {
			phase(250, 12, descent.Optimiser{Rate: 100, Momentum: 0.8, MaxStep: 5}),
			phase(500, 1, descent.Optimiser{Rate: 1200, Momentum: 0.8, MaxStep: 5}),
		},
		"sne-2002": {
			phase(3500, 1, descent.Optimiser{Rate: 480, MaxStep: 1, Plain: true, Noise: 0.3}),
			phase(500, 1, descent.Optimiser{Rate: 480, MaxStep: 1, Plain: true}),
		},
		"mixture-2002": {phase(3500, 1, descent.Optimiser{Rate: 1680, MaxStep: 1, Plain: true, Noise: 0.05})},
	} {
		if got := Defaults(preset).Phases(1200, []string{"p"}); !slices.Equal(got, want) {
			t.Errorf("%s has the phases %+v", preset, got)
		}
	}
}

func TestEveryRunEndsWithTheFinalSettings(t *testing.T) {
	o, keys := MethodDefaults(DefaultPreset, UniSNE), []string{"a", "b", "c", "d", "e"}
	o.ExtraDims = 1
	for o.Iterations = range 130 {
		var used []string
		phases := o.Phases(100, keys)
		for _, p := range phases {
			used = append(used, p.Affinities)
		}
		last := phases[len(phases)-1]
		if descent.Iterations(phases) != o.Iterations || last.Affinities != "e" || last.Background != 0.2 || !last.Flat ||
			last.Optimiser.Noise != 0 ||
			!slices.IsSorted(used) || o.Iterations >= stretches && !slices.Equal(slices.Compact(used), keys) {
			t.Fatalf("%d iterations have the phases %+v", o.Iterations, phases)
		}
	}
}

func TestThinningFollowsTheNeighbours(t *testing.T) {
	o := Defaults(DefaultPreset)
	o.Attraction = Thinned
	for neighbors, want := range map[int]float64{15: 0.01, 90: 0.01, 900: 0.001} {
		o.Neighbors = neighbors
		for _, phase := range o.Phases(100, []string{"p"}) {
			if math.Abs(phase.Thinning-want) > 1e-15 {
				t.Errorf("%d neighbours are thinned at %g", neighbors, phase.Thinning)
			}
		}
	}
}

func TestQuadraticMethodsRefuseWithAnEstimate(t *testing.T) {
	mixture, space := MethodDefaults(DefaultPreset, MixtureSNE), MethodDefaults(DefaultPreset, SNE)
	space.Dims = 3
	for want, o := range map[string]Options{"about 47 days of CPU time, and the limit is 50000 rows": mixture, "about 12 days": space} {
		if _, _, err := o.Resolve(Table{Rows: 1_000_000, Columns: 10}); !errors.Is(err, invalid.Err) ||
			!strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v, and should say %q", err, want)
		}
	}
}
