package task

import (
	"github.com/sneq/sneq/internal/job"
)

// An Index is a reference table sorted by cell, and its cells.
type Index struct {
	Rows  Table  `json:"rows"`
	Cells string `json:"cells"`
	// Quick asks for knn's quick search, whose lists are stored packed.
	Quick bool `json:"quick,omitempty"`
}

func (i Index) validate(v *Validator) {
	v.table("Index.Rows", i.Rows, "partition/*/rows", "model/*/rows")
	v.among("Index.Cells", i.Cells, "partition/*/cells.arrow", "model/*/cells.arrow")
}

// Tune searches one of two samples of the rows for their K neighbours. Block 0 finds the budget at which its
// sample finds enough of them. Block 1 writes its exact lists or, given a Budget, finds its recall of those.
type Tune struct {
	Index  Index  `json:"index"`
	K      int    `json:"k"`
	Exact  string `json:"exact"`
	Budget int    `json:"budget,omitempty"`
}

// Name implements Work.
func (*Tune) Name() string { return "tune" }

// Validate implements Work.
func (t *Tune) Validate(v *Validator) {
	t.Index.validate(v)
	within(v, "Tune.K", t.K, 1, job.MaxNeighbors)
	v.among("Tune.Exact", t.Exact, attempt+"exact.arrow")
	within(v, "Tune.Budget", t.Budget, 0, maxRows)
	v.require(v.block == 1 || v.block == 0 && t.Budget == 0)
	v.require(t.K < t.Index.Rows.Rows)
}

// Search writes the K nearest reference rows of each query. If the queries are the reference
// table, a row is not its own neighbour.
type Search struct {
	Index   Index `json:"index"`
	Queries Table `json:"queries"`
	K       int   `json:"k"`
	Budget  int   `json:"budget"`
	Out     Table `json:"out"`
}

// Name implements Work.
func (*Search) Name() string { return "search" }

// Validate implements Work.
func (t *Search) Validate(v *Validator) {
	t.Index.validate(v)
	v.table("Search.Queries", t.Queries, "partition/*/rows", "project/*/rows")
	within(v, "Search.K", t.K, 1, job.MaxNeighbors)
	within(v, "Search.Budget", t.Budget, 1, maxRows)
	v.table("Search.Out", t.Out, "neighbors/*/lists", "lookup/*/lists")
	v.sameBlocks(t.Queries, t.Out)
	v.require(t.K <= t.Index.Rows.Rows)
}

// Nearest writes the K nearest rows of each row, from distances that another tool measured.
type Nearest struct {
	Distances Stored `json:"distances"`
	// Graph says that a zero in a square table of distances is no edge.
	Graph bool `json:"graph,omitempty"`
	// IDs, if set, has the row that each distance leads to, counting from Base.
	IDs  *Stored `json:"ids,omitempty"`
	Base int     `json:"base,omitempty"`
	K    int     `json:"k"`
	Out  Table   `json:"out"`
}

// Name implements Work.
func (*Nearest) Name() string { return "nearest" }

// Validate implements Work.
func (t *Nearest) Validate(v *Validator) {
	t.Distances.validate(v)
	if t.IDs != nil {
		t.IDs.validate(v)
		v.require(t.IDs.SparseWidth+t.Distances.SparseWidth == 0 && t.IDs.Table.At("") == t.Distances.Table.At(""))
	}
	within(v, "Nearest.Base", t.Base, 0, 1)
	within(v, "Nearest.K", t.K, 1, job.MaxNeighbors)
	v.table("Nearest.Out", t.Out, "neighbors/*/lists")
	v.spans(t.Out, t.Distances)
	v.require(t.K < t.Out.Rows)
}
