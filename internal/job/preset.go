package job

import "github.com/sneq/sneq/internal/descent"

// DefaultPreset is openTSNE's settings.
const DefaultPreset = "default"

// A preset is a published way to run t-SNE.
type preset struct {
	adjust     func(*Options)
	perplexity float64
	// dense gives every pair of rows an affinity.
	dense bool
	// randomSpread is the standard deviation of a random start.
	randomSpread float64
	// early counts the exaggerated iterations, and slow those at low momentum.
	early, slow int
	// rate is the learning rate, or 0 for rows / exaggeration.
	rate float64
}

var presets = map[string]preset{
	DefaultPreset: {adjust: func(*Options) {}, perplexity: 30, randomSpread: 1e-4, early: 250},
	// Van der Maaten and Hinton 2008. Their rate of 100 is on the gradient with its factor 4.
	"tsne-2008": {
		adjust:     func(o *Options) { o.PCA, o.Iterations, o.EarlyExaggeration, o.Init = 30, 1000, 4, InitRandom },
		perplexity: 40, dense: true, randomSpread: 1e-2, early: 50, slow: 250, rate: 400,
	},
	// Kobak and Berens 2019.
	"atlas": {adjust: func(o *Options) { o.Init, o.LateExaggeration = InitSample, 4 }, perplexity: 30, randomSpread: 1e-4, early: 250},
}

// Defaults returns the options of a preset. Check refuses them if there is none of that name.
func Defaults(name string) Options {
	o := Options{
		Preset: name, Recipe: Auto, Genes: 2000, Cofactor: 5, Metric: "euclidean", PCA: 50, Search: Auto,
		Method: "tsne", TailWeight: 1, Dims: 2, Repulsion: Auto, Init: Auto, Iterations: 750,
		EarlyExaggeration: 12, LateExaggeration: 1, Restarts: 1, Kernels: Auto,
	}
	if p, known := presets[name]; known {
		p.adjust(&o)
	}
	return o
}

// RandomSpread returns the standard deviation of a random start.
func (o Options) RandomSpread() float64 { return presets[o.Preset].randomSpread }

// Phases returns the schedule for a table, with the key of its P. A short run keeps
// no more than a third of its iterations for each early setting.
func (o Options) Phases(rows int, affinities string) (phases []descent.Phase) {
	p, done := presets[o.Preset], 0
	early, slow := min(p.early, o.Iterations/3), min(p.slow, o.Iterations/3)
	if o.Init == InitWarm {
		early, slow = 0, 0
	}
	for i, end := range []int{early, slow, o.Iterations} {
		if end <= done && i < 2 {
			continue
		}
		phase := descent.Phase{Iterations: end - done, Affinities: affinities, Exaggeration: o.LateExaggeration}
		if i == 0 {
			phase.Exaggeration = o.EarlyExaggeration
		}
		phase.Optimiser = descent.Optimiser{Rate: p.rate, Momentum: 0.8, MaxStep: 5}
		if p.rate == 0 {
			phase.Optimiser.Rate = float64(rows) / phase.Exaggeration
		}
		if done < slow {
			phase.Optimiser.Momentum = 0.5
		}
		phases, done = append(phases, phase), end
	}
	return phases
}
