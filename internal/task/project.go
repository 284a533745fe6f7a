package task

import "github.com/sneq/sneq/internal/numeric/recipe"

// Stored is a table of exact values.
type Stored struct {
	Table Table `json:"table"`
	// SparseWidth is the number of columns if the shards are sparse, and else 0.
	SparseWidth int `json:"sparse_width,omitempty"`
}

// Input is a table, and what is done to its rows as they are read, in the order of the fields.
// The rows of a task's block are those of its Out.
type Input struct {
	Values Stored `json:"values"`
	// HeldOut, if set, is a Fold whose rows are left out. Only sums take it.
	HeldOut int           `json:"held_out,omitempty"`
	Recipe  recipe.Recipe `json:"recipe"`
	// Selection, if set, names the object that picks and scales the columns.
	Selection string `json:"selection,omitempty"`
	// Sparse is the form that the rows are put in.
	Sparse bool `json:"sparse,omitempty"`
	// Normalise scales each row to unit length.
	Normalise bool `json:"normalise,omitempty"`
}

// Tally writes the sums by which the counts recipe chooses and scales genes, or with Spread, the columns' recipe.Spread.
type Tally struct {
	Counts Stored `json:"counts"`
	Spread bool   `json:"spread,omitempty"`
	Out    Table  `json:"out"`
}

// Name implements Work.
func (*Tally) Name() string { return "tally" }

// Prepare writes an Input's rows, so that later passes need not work them out again.
type Prepare struct {
	Input Input `json:"input"`
	Out   Table `json:"out"`
}

// Name implements Work.
func (*Prepare) Name() string { return "prepare" }

// Moments writes the mean, minimum and maximum of each column.
type Moments struct {
	Input Input `json:"input"`
	Out   Table `json:"out"`
}

// Name implements Work.
func (*Moments) Name() string { return "moments" }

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

// Name implements Work.
func (*Scatter) Name() string { return "scatter" }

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

// Name implements Work.
func (*Project) Name() string { return "project" }
