package descent

import (
	"math"
	"slices"
)

// The settings for placing a row are openTSNE's (Poličar, Stražar and Zupan 2021).
const (
	// PlacePerplexity is the perplexity of a new row's affinities.
	PlacePerplexity   = 5
	placeIterations   = 250
	placeExaggeration = 1.5
	placeRate         = 0.1
	placeMomentum     = 0.8
	placeMaxGradient  = 0.25
)

// A ReferenceMap is a finished map, on which new rows are placed.
type ReferenceMap struct {
	Y    []float32
	Dims int
	// Tail is the α of the map's kernel.
	Tail float64
	// Repel sets dst to the map's repulsion on a point, and returns the sum of its kernel there.
	Repel func(dst, y []float32) float64
}

// Median sets dst to the median, axis by axis, of some rows of the map.
func (m ReferenceMap) Median(dst []float32, rows []uint32) {
	values := make([]float32, len(rows))
	for axis := range m.Dims {
		for i, row := range rows {
			values[i] = m.Y[int(row)*m.Dims+axis]
		}
		slices.Sort(values)
		dst[axis] = (values[(len(values)-1)/2] + values[len(values)/2]) / 2
	}
}

// Place sets y to the place of a row whose affinities to its neighbours are p. The row has a Q of
// its own over the map, so no other new row has any part in where it ends.
func (m ReferenceMap) Place(y []float32, neighbours []uint32, p []float32) {
	m.Median(y, neighbours)
	push := make([]float32, m.Dims)
	velocity, gains := [3]float64{}, [3]float64{1, 1, 1}
	for range placeIterations {
		gradient := m.attraction(y, neighbours, p)
		// A Gaussian-like kernel may vanish altogether between clusters.
		z, squared := max(m.Repel(push, y), 1e-30), 0.0
		for axis, f := range push {
			gradient[axis] = placeExaggeration*gradient[axis] - float64(f)/z
			squared += gradient[axis] * gradient[axis]
		}
		shorten := min(1, placeMaxGradient/math.Sqrt(squared))
		for axis, g := range gradient[:m.Dims] {
			if g*velocity[axis] > 0 {
				gains[axis] = 0.8*gains[axis] + 0.01
			} else {
				gains[axis] += 0.2
			}
			velocity[axis] = placeMomentum*velocity[axis] - placeRate*gains[axis]*g*shorten
			y[axis] += float32(velocity[axis])
		}
	}
}

func (m ReferenceMap) attraction(y []float32, neighbours []uint32, p []float32) (sum [3]float64) {
	for e, row := range neighbours {
		var offset [3]float64
		for axis, v := range m.Y[int(row)*m.Dims:][:m.Dims] {
			offset[axis] = float64(y[axis] - v)
		}
		pull := float64(p[e]) * m.Tail / (m.Tail + offset[0]*offset[0] + offset[1]*offset[1] + offset[2]*offset[2])
		sum[0], sum[1], sum[2] = sum[0]+pull*offset[0], sum[1]+pull*offset[1], sum[2]+pull*offset[2]
	}
	return sum
}
