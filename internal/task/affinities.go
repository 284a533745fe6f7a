package task

import (
	"github.com/sneq/sneq/internal/job"
	"github.com/sneq/sneq/internal/storage/shard"
)

// Calibrate finds p(j|i) over each row's first K neighbours. It writes a batch of reverse edges
// for each block, and then one more with the partial rows themselves.
type Calibrate struct {
	Neighbors    Table     `json:"neighbors"`
	K            int       `json:"k"`
	Perplexities []float64 `json:"perplexities"`
	Out          Table     `json:"out"`
	// Least is the smallest p(j|i) that is kept.
	Least float64 `json:"least,omitempty"`
	// Entropy asks for the sum of the rows' entropies.
	Entropy bool `json:"entropy,omitempty"`
	// Keep, if set, gets the rows of p(j|i) too.
	Keep *Table `json:"keep,omitempty"`
	// Thinning, if not 0, is the level of an affinity.Thinning. Drawn then gets the neighbours that it draws.
	Thinning float64 `json:"thinning,omitempty"`
	Drawn    *Table  `json:"drawn,omitempty"`
}

// Name implements Work.
func (*Calibrate) Name() string { return "calibrate" }

// Validate implements Work.
func (t *Calibrate) Validate(v *Validator) {
	v.table("Calibrate.Neighbors", t.Neighbors, "neighbors/*/lists")
	within(v, "Calibrate.K", t.K, 1, job.MaxNeighbors)
	for _, perplexity := range t.Perplexities {
		within(v, "Calibrate.Perplexities", perplexity, 0, job.MaxNeighbors)
	}
	v.table("Calibrate.Out", t.Out, attempt+"partial")
	within(v, "Calibrate.Least", t.Least, 0, 1)
	if t.Keep != nil {
		v.table("Calibrate.Keep", *t.Keep, "affinities/*/p-conditional")
		v.sameBlocks(t.Neighbors, *t.Keep)
	}
	within(v, "Calibrate.Thinning", t.Thinning, 0, 1)
	if t.Drawn != nil {
		v.table("Calibrate.Drawn", *t.Drawn, "affinities/*/drawn")
		v.sameBlocks(t.Neighbors, *t.Drawn)
	}
	v.sameBlocks(t.Neighbors, t.Out)
	v.require((t.Thinning > 0) == (t.Drawn != nil))
	v.require(len(t.Perplexities) >= 1 && len(t.Perplexities) <= job.MaxScales)
}

// Merge writes whole rows of P, from the block's partial rows and the edges that were dealt to it.
type Merge struct {
	Partial shard.Span `json:"partial"`
	Reverse Batches    `json:"reverse"`
	Out     Table      `json:"out"`
	// Thinning is that of the Calibrate. If it is not 0, the result has the entropy of the rows that it measures.
	Thinning float64 `json:"thinning,omitempty"`
}

// Name implements Work.
func (*Merge) Name() string { return "merge" }

// Validate implements Work.
func (t *Merge) Validate(v *Validator) {
	v.span("Merge.Partial", t.Partial)
	t.Reverse.validate(v)
	v.table("Merge.Out", t.Out, "affinities/*/p")
	within(v, "Merge.Thinning", t.Thinning, 0, 1)
	v.dealt(t.Out, t.Reverse)
	v.require(t.Partial != shard.Span{})
}
