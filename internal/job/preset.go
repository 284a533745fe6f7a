package job

import "cmp"

// DefaultPreset is openTSNE's settings.
const DefaultPreset = "default"

// A preset is a published way to draw a map.
type preset struct {
	adjust     func(*Options)
	perplexity float64
	// dense gives every pair of rows an affinity.
	dense bool
	// randomSpread is the standard deviation of a random start.
	randomSpread float64
	// method, and schedule unless it is zero, replace the defaults.
	method   string
	schedule schedule
}

var presets = map[string]preset{
	DefaultPreset: {adjust: func(*Options) {}, perplexity: 30, randomSpread: 1e-4},
	// Van der Maaten and Hinton 2008. Their rate of 100 is on the gradient with its factor 4.
	"tsne-2008": {
		adjust:     func(o *Options) { o.PCA, o.Iterations, o.EarlyExaggeration, o.Init = 30, 1000, 4, InitRandom },
		perplexity: 40, dense: true, randomSpread: 1e-2,
		schedule: schedule{early: 50, slow: 250, rate: 400, momentum: 0.8, maxStep: 5, quietFrom: 0.8},
	},
	// Kobak and Berens 2019.
	"atlas": {adjust: func(o *Options) { o.Init, o.LateExaggeration = InitSample, 4 }, perplexity: 30, randomSpread: 1e-4},
	// Hinton and Roweis 2002. Their rates of 0.2 and 0.7 diverge on the true gradient. These are half of them, times its factor 4.
	"sne-2002": {
		adjust: func(o *Options) {
			o.PCA, o.Iterations, o.EarlyExaggeration, o.Init, o.Jitter = 0, 4000, 1, InitRandom, 0.3
		},
		perplexity: 15, dense: true, randomSpread: 1e-2,
		method: SNE, schedule: schedule{rowRate: 0.4, maxStep: 1, plain: true, quietFrom: 0.875},
	},
	"mixture-2002": {
		adjust: func(o *Options) {
			o.PCA, o.Iterations, o.EarlyExaggeration, o.Init, o.Jitter = 0, 3500, 1, InitRandom, 0.05
			o.Proportions, o.Spring = Equal, 0.025
		},
		perplexity: 10, dense: true, randomSpread: 1e-2,
		method: MixtureSNE, schedule: schedule{rowRate: 1.4, maxStep: 1, plain: true, quietFrom: 1},
	},
}

// Defaults returns the options of a preset. Check refuses them if there is none of that name.
func Defaults(preset string) Options { return MethodDefaults(preset, "") }

// MethodDefaults is Defaults for a method other than the preset's own, unless that is empty.
func MethodDefaults(preset, method string) Options {
	p := presets[preset]
	o := declaredDefaults()
	o.Preset, o.Method = preset, cmp.Or(method, p.method, o.Method)
	for _, adjust := range []func(*Options){methods[o.Method].adjust, p.adjust} {
		if adjust != nil {
			adjust(&o)
		}
	}
	return o
}

// RandomSpread returns the standard deviation of a random start.
func (o Options) RandomSpread() float64 { return presets[o.Preset].randomSpread }
