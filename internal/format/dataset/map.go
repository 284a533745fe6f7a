package dataset

// Map is an embedding with its rows' annotations.
type Map struct {
	Dims int
	Y    []float32 // row-major
	Annotations
	// Images is set by WithImages. It is what .npy holds in place of Y, for a mixture.
	Images []float32
}

// Rows returns the number of points.
func (m Map) Rows() int { return len(m.Y) / m.Dims }
