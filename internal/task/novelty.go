package task

import (
	"github.com/sneq/sneq/internal/numeric/novelty"
)

// Raw is a table's values as they were read, in a model's columns.
type Raw struct {
	Values Stored `json:"values"`
	// Columns, if set, names the object that has the model's column for each of the table's, or -1.
	Columns string `json:"columns,omitempty"`
	// Logs says that the values are logarithms of normalised counts.
	Logs bool `json:"logs,omitempty"`
}

func (r Raw) validate(v *Validator) {
	r.Values.validate(v)
	v.among("Raw.Columns", r.Columns, "", attempt+"columns.arrow")
}

// Sizes writes each row's novelty.Sizes.
type Sizes struct {
	Raw Raw   `json:"raw"`
	Out Table `json:"out"`
}

// Name implements Work.
func (*Sizes) Name() string { return "sizes" }

// Validate implements Work.
func (t *Sizes) Validate(v *Validator) {
	t.Raw.validate(v)
	v.table("Sizes.Out", t.Out, attempt+"sizes")
	v.spans(t.Out, t.Raw.Values)
}

// Profile writes the novelty.Profiles of a block's cells, each of which is in one of so many Clusters.
type Profile struct {
	Raw      Raw   `json:"raw"`
	Members  Table `json:"members"`
	Clusters int   `json:"clusters"`
	Out      Table `json:"out"`
}

// Name implements Work.
func (*Profile) Name() string { return "profile" }

// Validate implements Work.
func (t *Profile) Validate(v *Validator) {
	t.Raw.validate(v)
	v.table("Profile.Members", t.Members, attempt+"nearest")
	within(v, "Profile.Clusters", t.Clusters, 1, novelty.MaxClusters)
	v.table("Profile.Out", t.Out, attempt+"profiles")
	v.spans(t.Out, t.Raw.Values)
	v.covers(t.Members, t.Raw.Values)
	v.require(t.Raw.Columns == "")
}

// Compare writes each cell's novelty.CellScores. Members is set if the cells are those of the Profiles.
type Compare struct {
	Raw      Raw    `json:"raw"`
	Profiles string `json:"profiles"`
	Members  *Table `json:"members,omitempty"`
	Out      Table  `json:"out"`
}

// Name implements Work.
func (*Compare) Name() string { return "compare" }

// Validate implements Work.
func (t *Compare) Validate(v *Validator) {
	t.Raw.validate(v)
	v.among("Compare.Profiles", t.Profiles, "model/*/profiles.arrow")
	if t.Members != nil {
		v.table("Compare.Members", *t.Members, attempt+"nearest")
		v.covers(*t.Members, t.Raw.Values)
	}
	v.table("Compare.Out", t.Out, "place/*/scores", attempt+"scores")
	v.spans(t.Out, t.Raw.Values)
}

// Residuals writes each row's distance from the span of some axes.
type Residuals struct {
	Input Input  `json:"input"`
	Frame Frame  `json:"frame"`
	Axes  string `json:"axes"`
	Out   Table  `json:"out"`
}

// Name implements Work.
func (*Residuals) Name() string { return "residuals" }

// Validate implements Work.
func (t *Residuals) Validate(v *Validator) {
	t.Input.validate(v)
	t.Frame.validate(v)
	v.among("Residuals.Axes", t.Axes, "model/*/axes.arrow", attempt+"axes.arrow")
	v.table("Residuals.Out", t.Out, "place/*/scores", attempt+"scores")
	v.spansEveryRow(t.Out, t.Input)
}
