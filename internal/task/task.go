// Package task is where the coordinator and the workers meet: the tasks, their results, their
// form on the wire, and the interface of whatever runs them.
//
// A task is a pure function of objects in the store, so it may run twice. It names its inputs
// and outputs, and carries no rows itself.
package task

import (
	"context"

	"github.com/sneq/sneq/internal/shard"
	"github.com/sneq/sneq/internal/store"
)

// An Executor runs tasks, on goroutines or on the workers of a NATS server.
// If an object is missing or corrupt, its methods return a *shard.Damaged.
type Executor interface {
	// Run runs the tasks in any order, and calls done for each, one call at a time.
	Run(ctx context.Context, tasks []Task, done func(i int, r Result)) error
	// Forces fills sums for the map y. It calls meanwhile once, as the work goes on.
	Forces(ctx context.Context, f Forces, y []float32, sums *Sums, meanwhile func()) error
}

// A Task is one piece of a stage. Exactly one of its pointers is set.
type Task struct {
	// Kernels names the kernel set.
	Kernels string `json:"kernels"`
	// Block is the block to work on, for a task that has one.
	Block int `json:"block"`

	Moments   *Moments   `json:"moments,omitempty"`
	Scatter   *Scatter   `json:"scatter,omitempty"`
	Project   *Project   `json:"project,omitempty"`
	Train     *Train     `json:"train,omitempty"`
	Assign    *Assign    `json:"assign,omitempty"`
	Deal      *Deal      `json:"deal,omitempty"`
	Regroup   *Regroup   `json:"regroup,omitempty"`
	Tune      *Tune      `json:"tune,omitempty"`
	Search    *Search    `json:"search,omitempty"`
	Calibrate *Calibrate `json:"calibrate,omitempty"`
	Merge     *Merge     `json:"merge,omitempty"`
}

// A Result is the little that a task says beside what it stores.
type Result struct {
	Traffic store.Traffic `json:"traffic"`
	// OddRows counts zero rows for Moments, and tied rows for Calibrate.
	OddRows int `json:"odd_rows,omitempty"`
	// Batches locates what Deal or Calibrate wrote for each block.
	Batches []shard.Span `json:"batches,omitempty"`
	// Budget and Recall are Tune's findings.
	Budget int     `json:"budget,omitempty"`
	Recall float64 `json:"recall,omitempty"`
}

// Input is the table as it was read. The rows of a task's block are those of its Out.
type Input struct {
	Values Table `json:"values"`
	// Normalise scales each row to unit length.
	Normalise bool `json:"normalise"`
}

// Moments writes the mean, minimum and maximum of each column.
type Moments struct {
	Input Input `json:"input"`
	Out   Table `json:"out"`
}

// A Frame locates the table's mean, and gives the scale that brings it to about unit size.
type Frame struct {
	Mean  string  `json:"mean"`
	Scale float64 `json:"scale"`
}

// Scatter writes a partial sum for pca.Fit: the Gram matrix if there are no Directions.
type Scatter struct {
	Input      Input  `json:"input"`
	Frame      Frame  `json:"frame"`
	Directions string `json:"directions,omitempty"`
	Out        Table  `json:"out"`
}

// Project writes centred rows to Out, on the principal axes if Reduce is set.
// It writes their first three principal components to Leading.
type Project struct {
	Input   Input  `json:"input"`
	Frame   Frame  `json:"frame"`
	Axes    string `json:"axes"`
	Reduce  bool   `json:"reduce"`
	Leading Table  `json:"leading"`
	Out     Table  `json:"out"`
}

// Train writes k-means centres for a sample of the rows.
type Train struct {
	Rows Table  `json:"rows"`
	Out  string `json:"out"`
}

// Assign writes the nearest centre of each row.
type Assign struct {
	Rows    Table  `json:"rows"`
	Centres string `json:"centres"`
	Out     Table  `json:"out"`
}

// Deal writes a batch of rows for each block of the order that Places gives.
type Deal struct {
	Rows   Table `json:"rows"`
	Places Table `json:"places"`
	Out    Table `json:"out"`
}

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

// An Index is a reference table sorted by cell, and its cells.
type Index struct {
	Rows  Table  `json:"rows"`
	Cells string `json:"cells"`
}

// Tune finds the budget at which a sample of the rows meets a target recall of K neighbours.
type Tune struct {
	Index  Index   `json:"index"`
	K      int     `json:"k"`
	Floor  int     `json:"floor"`
	Target float64 `json:"target"`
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

// Calibrate finds p(j|i) over each row's first K neighbours. It writes a batch of reverse edges
// for each block, and then one more with the partial rows themselves.
type Calibrate struct {
	Neighbors    Table     `json:"neighbors"`
	K            int       `json:"k"`
	Perplexities []float64 `json:"perplexities"`
	Out          Table     `json:"out"`
}

// Merge writes whole rows of P, from the block's partial rows and the edges that were dealt to it.
type Merge struct {
	Partial shard.Span `json:"partial"`
	Reverse Batches    `json:"reverse"`
	Out     Table      `json:"out"`
}
