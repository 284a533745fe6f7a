package task

// Raw is a table's values as they were read, in a model's columns.
type Raw struct {
	Values Stored `json:"values"`
	// Columns, if set, names the object that has the model's column for each of the table's, or -1.
	Columns string `json:"columns,omitempty"`
	// Logs says that the values are logarithms of normalised counts.
	Logs bool `json:"logs,omitempty"`
}

// Sizes writes each row's novelty.Sizes.
type Sizes struct {
	Raw Raw   `json:"raw"`
	Out Table `json:"out"`
}

// Name implements Work.
func (*Sizes) Name() string { return "sizes" }

// Profile writes the novelty.Profiles of a block's cells, each of which is in one of so many Clusters.
type Profile struct {
	Raw      Raw   `json:"raw"`
	Members  Table `json:"members"`
	Clusters int   `json:"clusters"`
	Out      Table `json:"out"`
}

// Name implements Work.
func (*Profile) Name() string { return "profile" }

// Compare writes each cell's novelty.CellScores. Members is set if the cells are those of the Profiles.
type Compare struct {
	Raw      Raw    `json:"raw"`
	Profiles string `json:"profiles"`
	Members  *Table `json:"members,omitempty"`
	Out      Table  `json:"out"`
}

// Name implements Work.
func (*Compare) Name() string { return "compare" }

// Residuals writes each row's distance from the span of some axes.
type Residuals struct {
	Input Input  `json:"input"`
	Frame Frame  `json:"frame"`
	Axes  string `json:"axes"`
	Out   Table  `json:"out"`
}

// Name implements Work.
func (*Residuals) Name() string { return "residuals" }
