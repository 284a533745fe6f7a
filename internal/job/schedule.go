package job

import (
	"math"
	"slices"

	"github.com/sneq/sneq/internal/numeric/descent"
	"github.com/sneq/sneq/internal/numeric/elementary"
)

// A schedule is how a descent is optimised.
type schedule struct {
	// early counts the exaggerated iterations, and slow those at low momentum.
	early, slow int
	// The learning rate is rate, or else rowRate × rows / exaggeration.
	rate, rowRate     float64
	momentum, maxStep float64
	// plain has no gains, and jitter that keeps its size rather than falling evenly to nothing.
	plain bool
	// quietFrom is the share of the run after which there is no jitter.
	quietFrom float64
}

// What changes gradually does so in even stretches of the run, between these shares of it.
const (
	stretches = 40
	// Annealing takes annealSteps steps to reach the perplexity.
	annealSteps, annealedAt = 4, 0.4
	// The penalty on extra axes grows geometrically. It is in units of a row's whole attraction.
	penaltyFrom, flatFrom     = 0.1, 0.6
	leastPenalty, mostPenalty = 0.003, 1.0
	// UNI-SNE's background rises once the map has formed.
	backgroundFrom, backgroundAt = 0.5, 0.6
)

// Thinning samples the edges that weigh less than this share of a row's mean p(j|i), which leaves about a
// third of P. Short lists are cheap and easily cut apart, so their level stops at that of the default 90,
// or of a quick search's 60.
const thinning, mostThinning, mostQuickThinning = 0.9, 0.01, 0.015

// Annealing returns the options of each P that a descent uses in turn. The last are o itself.
// most is the most neighbours that a row can have.
func (o Options) Annealing(most int) (steps []Options) {
	for i := 0; i < annealSteps && o.AnnealFrom > 0; i++ {
		step, fall := o, elementary.Log(slices.Max(o.Perplexity)/o.AnnealFrom)
		perplexity := math.Round(100*o.AnnealFrom*elementary.Exp(fall*float64(i)/annealSteps)) / 100
		step.Perplexity, step.Neighbors = []float64{perplexity}, max(o.Neighbors, min(o.UsualNeighbors(perplexity), most))
		steps = append(steps, step)
	}
	return append(steps, o)
}

// Phases returns the schedule for a table, with the key of each P of Annealing.
func (o Options) Phases(rows int, affinities []string) (phases []descent.Phase) {
	s, done := o.schedule(), 0
	if o.Init == InitCoarser {
		phases = o.refiningPhases(s, rows)
		for i := range phases {
			phases[i].Affinities = affinities[0]
		}
		return phases
	}
	for _, whole := range o.steadyPhases(s, rows) {
		first := len(phases)
		for end := done + whole.Iterations; done < end || len(phases) == first; {
			// A stretch has the settings of its end, so that the shortest run still ends with the final ones.
			stretch := stretches
			if o.Iterations > 0 {
				stretch = min((done+1)*stretches+o.Iterations-1, stretches*o.Iterations) / o.Iterations
			}
			phase, next := o.gradual(whole, s, float64(stretch)/stretches, rows, affinities), min(stretch*o.Iterations/stretches, end)
			if last := len(phases) - 1; last >= first {
				phase.Iterations = phases[last].Iterations
				if phase == phases[last] {
					phases[last].Iterations, done = phase.Iterations+next-done, next
					continue
				}
			}
			phase.Iterations, done = next-done, next
			phases = append(phases, phase)
		}
	}
	return phases
}

func (o Options) schedule() schedule {
	if own := presets[o.Preset].schedule; own != (schedule{}) {
		return own
	}
	return methods[o.Method].schedule
}

// steadyPhases divides a run by exaggeration and momentum. A short run keeps no more than a third of its
// iterations for each early setting.
func (o Options) steadyPhases(s schedule, rows int) (phases []descent.Phase) {
	early, slow, done := min(s.early, o.Iterations/3), min(s.slow, o.Iterations/3), 0
	if o.Init == InitWarm {
		early, slow = 0, 0
	}
	for i, end := range []int{early, slow, o.Iterations} {
		if end <= done && i < 2 {
			continue
		}
		exaggeration := o.LateExaggeration
		if i == 0 {
			exaggeration = o.EarlyExaggeration
		}
		phase := o.steadyPhase(s, rows, end-done, exaggeration)
		if done < slow {
			phase.Optimiser.Momentum = 0.5
		}
		phases, done = append(phases, phase), end
	}
	return phases
}

func (o Options) steadyPhase(s schedule, rows, iterations int, exaggeration float64) descent.Phase {
	phase := descent.Phase{Iterations: iterations, Exaggeration: exaggeration, Rounded: o.Attraction == Rounded}
	phase.Optimiser = descent.Optimiser{Rate: s.rate, Momentum: s.momentum, MaxStep: s.maxStep, Plain: s.plain}
	if s.rate == 0 {
		phase.Optimiser.Rate = s.rowRate * float64(rows) / exaggeration
	}
	if o.Attraction == Thinned {
		phase.Thinning = o.ThinningLevel()
	}
	return phase
}

// ThinningLevel returns the n × pᵢⱼ below which only a sample of the edges attract, if the options thin.
func (o Options) ThinningLevel() float64 {
	if o.Search == Quick {
		return min(thinning/float64(o.Neighbors), mostQuickThinning)
	}
	return min(thinning/float64(o.Neighbors), mostThinning)
}

// gradual returns a phase with the settings for a share t of the run.
func (o Options) gradual(phase descent.Phase, s schedule, t float64, rows int, affinities []string) descent.Phase {
	between := func(from, to float64) float64 { return min(max((t-from)/(to-from), 0), 1) }
	steps := len(affinities) - 1
	phase.Affinities = affinities[min(int(float64(steps)*(t-0.5/stretches)/annealedAt), steps)]
	phase.Background = o.Background * between(backgroundFrom, backgroundAt)
	if !s.plain {
		phase.Optimiser.Noise = o.Jitter * (1 - between(0, s.quietFrom))
	} else if t <= s.quietFrom {
		phase.Optimiser.Noise = o.Jitter
	}
	if o.ExtraDims > 0 && t > penaltyFrom {
		phase.Flat = t > flatFrom
		if !phase.Flat {
			growth := elementary.Exp(elementary.Log(mostPenalty/leastPenalty) * between(penaltyFrom, flatFrom))
			phase.Penalty = leastPenalty * growth / float64(rows)
		}
	}
	return phase
}
