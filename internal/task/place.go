package task

// Place writes the places of new rows on a model's map, from their neighbours among its Known rows.
type Place struct {
	Neighbors Table   `json:"neighbors"`
	Known     string  `json:"known"`
	Tail      float64 `json:"tail"`
	Out       Table   `json:"out"`
}

// Name implements Work.
func (*Place) Name() string { return "place" }

// Validate implements Work.
func (t *Place) Validate(v *Validator) {
	v.table("Place.Neighbors", t.Neighbors, "lookup/*/lists")
	v.among("Place.Known", t.Known, "model/*/known.arrow")
	within(v, "Place.Tail", t.Tail, minTail, maxTail)
	v.table("Place.Out", t.Out, "place/*/placed")
	v.sameBlocks(t.Neighbors, t.Out)
}
