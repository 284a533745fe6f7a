// Package job describes a job to those who ask for one: its options, progress and report.
package job

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sneq/sneq/internal/invalid"
	"github.com/sneq/sneq/internal/numeric/recipe"
	"github.com/sneq/sneq/internal/numeric/simd"
)

// Auto leaves a choice to sneq, which then says what it chose.
const Auto = "auto"

// Limits on the options.
const (
	MaxIterations = 1_000_000
	MaxNeighbors  = 10_000
	MaxRestarts   = 1000
	// MaxScales is the most perplexities in one map.
	MaxScales = 64
	// MaxExactRows is the most rows for exact repulsion, which is quadratic.
	MaxExactRows = 200_000
	// MaxComponents is the most principal components, and MaxWidth the most columns without PCA.
	MaxComponents = 1000
	MaxWidth      = 32_768
)

// Options are everything, beside the input's values, that decides a map's bytes.
type Options struct {
	// Preset names the Defaults that the other fields began as. It also decides what no field does:
	// the default perplexity and neighbours, the schedule, and the size of a random start.
	Preset string `json:"preset"`
	Recipe string `json:"recipe"`
	// Genes belongs to the counts recipe, and Cofactor to arcsinh.
	Genes    int     `json:"genes"`
	Cofactor float64 `json:"cofactor"`
	// Perplexity is empty for the default, which alone is lowered to suit a small table.
	Perplexity []float64 `json:"perplexity"`
	// Neighbors is the length of a row of p(j|i), or 0 for three times the largest perplexity.
	Neighbors int    `json:"neighbors"`
	Metric    string `json:"metric"`
	// PCA is the most columns to keep, or 0 for all.
	PCA    int    `json:"pca"`
	Search string `json:"search"`
	// MinAffinity is the least p(j|i) that is kept.
	MinAffinity float64 `json:"min_affinity,omitempty"`
	// AnnealFrom, if not 0, is a larger perplexity to begin with.
	AnnealFrom float64 `json:"anneal_from,omitempty"`
	Method     string  `json:"method"`
	// Background is UNI-SNE's ρ.
	Background float64 `json:"background,omitempty"`
	// Images, Proportions and Spring, which is in nats a unit, belong to mixture SNE.
	Images      int     `json:"images,omitempty"`
	Proportions string  `json:"proportions,omitempty"`
	Spring      float64 `json:"spring,omitempty"`
	// ExtraDims are penalised more and more, and then dropped.
	ExtraDims int `json:"extra_dims,omitempty"`
	// Jitter is the standard deviation of the noise in the first iterations.
	Jitter float64 `json:"jitter,omitempty"`
	// TailWeight is α in the map's kernel (1 + d²/α)^-α.
	TailWeight        float64 `json:"tail_weight"`
	Dims              int     `json:"dims"`
	Attraction        string  `json:"attraction,omitempty"`
	Repulsion         string  `json:"repulsion"`
	Init              string  `json:"init"`
	Iterations        int     `json:"iterations"`
	EarlyExaggeration float64 `json:"early_exaggeration"`
	// LateExaggeration holds from the end of the early iterations.
	LateExaggeration float64 `json:"late_exaggeration"`
	Seed             int64   `json:"seed"`
	// Restarts is how many seeds are tried, counting up from Seed.
	Restarts int    `json:"restarts"`
	Kernels  string `json:"kernels"`
}

// Values of Metric for an input that holds distances.
const (
	// Precomputed is a square table with every distance.
	Precomputed = "precomputed"
	// Graph is each row's distances to its neighbours.
	Graph = "graph"
)

// Values of Attraction.
const (
	// Thinned lets only a sample of P's light edges take part.
	Thinned = "thinned"
	// Rounded is Thinned with forces and moves of 16 bits, which halves a cluster's messages.
	Rounded = "rounded"
)

// Thins reports whether only a sample of P's light edges attract.
func (o Options) Thins() bool { return o.Attraction == Thinned || o.Attraction == Rounded }

// Values of Init.
const (
	InitPCA    = "pca"
	InitRandom = "random"
	// InitSample starts each row among its neighbours on a map of a sample.
	InitSample = "sample"
	// InitFile stands for a start that is given beside the input.
	InitFile = "file"
	// InitWarm is what any other becomes when an earlier map serves. It cannot be asked for.
	InitWarm = "warm"
)

// Choices lists the values of each option that is a word.
var Choices = map[string][]string{
	"preset":      {DefaultPreset, "tsne-2008", "atlas", "sne-2002", "mixture-2002"},
	"recipe":      {Auto, recipe.None, recipe.Counts, recipe.Log1p, recipe.Arcsinh, recipe.Scale},
	"metric":      {"euclidean", "cosine", Precomputed, Graph},
	"search":      {Auto, "exact", "lists"},
	"method":      {TSNE, SNE, SymmetricSNE, UniSNE, MixtureSNE},
	"proportions": {Learnt, Equal},
	"attraction":  {Auto, "exact", Thinned, Rounded},
	"repulsion":   {Auto, "exact", "mesh", "tree"},
	"init":        {Auto, InitPCA, InitRandom, InitSample, InitFile},
	"kernels":     {Auto, "avx2", "portable"},
}

// Given reports whether the input holds distances rather than features.
func (o Options) Given() bool { return o.Metric == Precomputed || o.Metric == Graph }

// Kernels returns the kernel set of a name, if this CPU has it.
func Kernels(name string) (simd.Kernels, error) {
	var names []string
	for _, k := range simd.Available() {
		if name == Auto || name == k.Name() {
			return k, nil
		}
		names = append(names, k.Name())
	}
	return nil, invalid.Errorf("--kernels %s: this machine has only %s", name, strings.Join(names, " and "))
}

// Check refuses options that are wrong for any table.
func (o Options) Check() error {
	for _, word := range [][2]string{
		{"preset", o.Preset}, {"recipe", o.Recipe}, {"metric", o.Metric}, {"search", o.Search}, {"attraction", o.Attraction},
		{"method", o.Method}, {"repulsion", o.Repulsion}, {"init", o.Init}, {"kernels", o.Kernels}, {"proportions", o.Proportions},
	} {
		if choices := Choices[word[0]]; !slices.Contains(choices, word[1]) {
			return invalid.Errorf("--%s %q is not known; choose from %s", word[0], word[1], strings.Join(choices, ", "))
		}
	}
	type number struct {
		flag             string
		value, low, high float64
	}
	numbers := []number{
		{"genes", float64(o.Genes), 1, 1 << 20}, {"cofactor", o.Cofactor, 1e-6, 1e6}, {"tail-weight", o.TailWeight, 0.1, 100},
		{"iterations", float64(o.Iterations), 0, MaxIterations}, {"restarts", float64(o.Restarts), 1, MaxRestarts},
		{"early-exaggeration", o.EarlyExaggeration, 0.1, 1000}, {"late-exaggeration", o.LateExaggeration, 0.1, 1000},
		{"min-affinity", o.MinAffinity, 0, 1}, {"anneal-from", o.AnnealFrom, 0, MaxNeighbors / 3}, {"background", o.Background, 0, 0.99},
		{"images", float64(o.Images), 1, MaxImages}, {"spring", o.Spring, 0, 100}, {"extra-dims", float64(o.ExtraDims), 0, 2}, {"jitter", o.Jitter, 0, 10},
	}
	for _, p := range o.Perplexity {
		numbers = append(numbers, number{"perplexity", p, 1, MaxNeighbors / 3})
	}
	for _, n := range numbers {
		if !(n.value >= n.low && n.value <= n.high) {
			return invalid.Errorf("--%s %.10g is out of range; give a number from %.10g to %.10g", n.flag, n.value, n.low, n.high)
		}
	}
	switch {
	case o.Neighbors < 0 || o.Neighbors > MaxNeighbors:
		return invalid.Errorf("--neighbors %d is out of range; give 1 to %d, or leave it out for three times the perplexity", o.Neighbors, MaxNeighbors)
	case len(o.Perplexity) > MaxScales:
		return invalid.Errorf("--perplexity mixes %d scales; give at most %d", len(o.Perplexity), MaxScales)
	case o.PCA < 0:
		return invalid.Errorf("--pca %d is negative; give the number of components, or 0 to keep every column", o.PCA)
	case o.Dims < 1 || o.Dims > 3:
		return invalid.Errorf("--dims %d is out of range; a map has 1, 2 or 3 dimensions", o.Dims)
	case o.Given() && (o.Init == InitPCA || o.Init == InitSample):
		return invalid.Errorf("--init %s needs features, and --metric %s has only distances; give --init random, or a file", o.Init, o.Metric)
	case o.Given() && o.Recipe != Auto && o.Recipe != recipe.None:
		return invalid.Errorf("--recipe %s prepares features, and --metric %s has only distances; leave it out", o.Recipe, o.Metric)
	}
	_, err := Kernels(o.Kernels)
	return cmp.Or(o.checkMethod(), err)
}
