package task

import (
	"github.com/sneq/sneq/internal/numeric/knn"
	"github.com/sneq/sneq/internal/storage/shard"
)

// Train writes k-means centres for a sample of the rows. The first one writes that sample too, and each later one
// improves the centres of an Assign over it. The Last puts them in order.
type Train struct {
	Rows   Table   `json:"rows"`
	Sample Table   `json:"sample"`
	After  *Assign `json:"after,omitempty"`
	Last   bool    `json:"last,omitempty"`
	Out    string  `json:"out"`
}

// Name implements Work.
func (*Train) Name() string { return "train" }

// Sample returns the table that holds the k-means sample of some rows.
func Sample(prefix string, rows Table) Table {
	return Table{Prefix: prefix, Rows: knn.SampleRows(rows.Rows), BlockRows: LeastBlockRows}
}

// Assign writes the nearest centre of each row.
type Assign struct {
	Rows    Table  `json:"rows"`
	Centres string `json:"centres"`
	Out     Table  `json:"out"`
}

// Name implements Work.
func (*Assign) Name() string { return "assign" }

// Deal writes a batch of rows for each block of the order that Places gives.
type Deal struct {
	Rows   Table `json:"rows"`
	Places Table `json:"places"`
	Out    Table `json:"out"`
}

// Name implements Work.
func (*Deal) Name() string { return "deal" }

// Batches are one block's share of a shuffle: a span in each shard of From.
type Batches struct {
	From  Table        `json:"from"`
	Spans []shard.Span `json:"spans"`
}

// Regroup writes the rows that were dealt to a block, in their places.
type Regroup struct {
	Dealt Batches `json:"dealt"`
	Out   Table   `json:"out"`
}

// Name implements Work.
func (*Regroup) Name() string { return "regroup" }

// An Index is a reference table sorted by cell, and its cells.
type Index struct {
	Rows  Table  `json:"rows"`
	Cells string `json:"cells"`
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
}

// Name implements Work.
func (*Calibrate) Name() string { return "calibrate" }

// Merge writes whole rows of P, from the block's partial rows and the edges that were dealt to it.
type Merge struct {
	Partial shard.Span `json:"partial"`
	Reverse Batches    `json:"reverse"`
	Out     Table      `json:"out"`
}

// Name implements Work.
func (*Merge) Name() string { return "merge" }

// Place writes the places of new rows on a model's map, from their neighbours among its Known rows.
type Place struct {
	Neighbors Table   `json:"neighbors"`
	Known     string  `json:"known"`
	Tail      float64 `json:"tail"`
	Out       Table   `json:"out"`
}

// Name implements Work.
func (*Place) Name() string { return "place" }
