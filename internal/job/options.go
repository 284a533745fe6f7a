// Package job describes a job to those who ask for one: its options, progress and report.
package job

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/sneq/sneq/internal/invalid"
	"github.com/sneq/sneq/internal/simd"
)

// Auto leaves a choice to sneq, which then says what it chose.
const Auto = "auto"

// Limits on the options.
const (
	MaxIterations = 1_000_000
	MaxNeighbors  = 10_000
	// MaxExactRows is the most rows for exact repulsion, which is quadratic.
	MaxExactRows = 200_000
)

const (
	defaultPerplexity = 30
	// Up to these sizes the exact methods are about as fast as the approximate ones.
	exactSearchRows    = 8000
	exactRepulsionRows = 3000
)

// Options are everything, beside the input's values, that decides a map's bytes.
type Options struct {
	// Perplexity is empty for the default, which alone is lowered to suit a small table.
	Perplexity []float64 `json:"perplexity"`
	// Neighbors is the length of a row of p(j|i), or 0 for three times the largest perplexity.
	Neighbors int    `json:"neighbors"`
	Metric    string `json:"metric"`
	// PCA is the most columns to keep, or 0 for all.
	PCA        int    `json:"pca"`
	Search     string `json:"search"`
	Method     string `json:"method"`
	Dims       int    `json:"dims"`
	Repulsion  string `json:"repulsion"`
	Iterations int    `json:"iterations"`
	Seed       int64  `json:"seed"`
	Kernels    string `json:"kernels"`
}

// Defaults returns the default options.
func Defaults() Options {
	return Options{Metric: "euclidean", PCA: 50, Search: Auto, Method: "tsne", Dims: 2, Repulsion: Auto, Iterations: 750, Kernels: Auto}
}

// Choices lists the values of each option that is a word.
var Choices = map[string][]string{
	"metric":    {"euclidean", "cosine"},
	"search":    {Auto, "exact", "lists"},
	"method":    {"tsne"},
	"repulsion": {Auto, "exact", "mesh", "tree"},
	"kernels":   {Auto, "avx2", "portable"},
}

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
	for _, word := range [][2]string{{"metric", o.Metric}, {"search", o.Search}, {"method", o.Method}, {"repulsion", o.Repulsion}, {"kernels", o.Kernels}} {
		if choices := Choices[word[0]]; !slices.Contains(choices, word[1]) {
			return invalid.Errorf("--%s %q is not known; choose from %s", word[0], word[1], strings.Join(choices, ", "))
		}
	}
	for _, p := range o.Perplexity {
		if !(p >= 1 && p <= MaxNeighbors/3) {
			return invalid.Errorf("--perplexity %g is out of range; give a number from 1 to %d", p, MaxNeighbors/3)
		}
	}
	switch {
	case o.Neighbors < 0 || o.Neighbors > MaxNeighbors:
		return invalid.Errorf("--neighbors %d is out of range; give 1 to %d, or leave it out for three times the perplexity", o.Neighbors, MaxNeighbors)
	case o.PCA < 0:
		return invalid.Errorf("--pca %d is negative; give the number of components, or 0 to keep every column", o.PCA)
	case o.Dims < 1 || o.Dims > 3:
		return invalid.Errorf("--dims %d is out of range; a map has 1, 2 or 3 dimensions", o.Dims)
	case o.Dims == 3 && o.Repulsion == "mesh":
		return invalid.Errorf("--repulsion mesh draws 1 or 2 dimensions; with --dims 3 use tree or exact")
	case o.Iterations < 0 || o.Iterations > MaxIterations:
		return invalid.Errorf("--iterations %d is out of range; give 0 to %d", o.Iterations, MaxIterations)
	}
	_, err := Kernels(o.Kernels)
	return err
}

// Resolve fits checked options to a table. It makes every automatic choice, and returns
// a note for each that departs from a stated default.
func (o Options) Resolve(rows, columns int) (resolved Options, notes []string, err error) {
	if rows < 2 {
		return o, nil, invalid.Errorf("the input has n = %d rows of numbers, and a map needs at least 2; check that it is the right table", rows)
	}
	if notes, err = o.resolvePerplexity(rows); err != nil {
		return o, nil, err
	}
	if o.PCA >= columns {
		o.PCA = 0
	}
	if o.Search == Auto {
		if o.Search = "lists"; rows <= exactSearchRows {
			o.Search = "exact"
		}
	}
	switch {
	case o.Repulsion == "exact" && rows > MaxExactRows:
		return o, nil, invalid.Errorf("--repulsion exact is quadratic and takes at most %d rows, not %d; leave the option out", MaxExactRows, rows)
	case o.Repulsion != Auto:
	case rows <= exactRepulsionRows:
		o.Repulsion = "exact"
	case o.Dims == 3:
		o.Repulsion = "tree"
	default:
		o.Repulsion = "mesh"
	}
	kernels, err := Kernels(o.Kernels)
	if err != nil {
		return o, nil, err
	}
	o.Kernels = kernels.Name()
	return o, notes, nil
}

func (o *Options) resolvePerplexity(rows int) (notes []string, err error) {
	if o.Neighbors >= rows {
		return nil, invalid.Errorf("--neighbors %d is too many for %d rows; the most is %d", o.Neighbors, rows, rows-1)
	}
	// A perplexity wants three times as many neighbours. Given a number of them, it must be lower than that.
	suited := max(math.Floor(float64(rows-1)/3*100)/100, 1)
	largest, reason := max(float64(rows-1)/3, 1), fmt.Sprintf("%d rows", rows)
	if o.Neighbors > 0 {
		suited = max(math.Floor(float64(o.Neighbors)/3*100)/100, 1)
		largest, reason = max(float64(o.Neighbors-1), 1), fmt.Sprintf("%d neighbours", o.Neighbors)
	}
	if len(o.Perplexity) == 0 {
		o.Perplexity = []float64{min(defaultPerplexity, suited)}
		if suited < defaultPerplexity {
			notes = append(notes, fmt.Sprintf("lowered the default perplexity from %d to %g to suit %s", defaultPerplexity, suited, reason))
		}
	}
	o.Perplexity = slices.Compact(slices.Sorted(slices.Values(o.Perplexity)))
	asked := slices.Max(o.Perplexity)
	if asked > largest {
		return nil, invalid.Errorf("--perplexity %g cannot be met with %s; the largest that can is %g", asked, reason, math.Floor(largest*100)/100)
	}
	if o.Neighbors == 0 {
		o.Neighbors = min(int(3*asked), rows-1)
	}
	return notes, nil
}
