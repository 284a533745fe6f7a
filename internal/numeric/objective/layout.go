package objective

import (
	"cmp"
	"slices"

	"github.com/sneq/sneq/internal/numeric/elementary"
	"github.com/sneq/sneq/internal/numeric/force"
	"github.com/sneq/sneq/internal/numeric/random"
)

// StartSpread is the standard deviation of a computed start's first axis, and of any extra axes.
const StartSpread = 1e-4

// A Layout says what a descent's values are: the coordinates of each image of each row, extra axes last,
// and then a free weight for each image, if the proportions are learnt.
type Layout struct {
	Rows, Images, Dims, Extra int
	Learnt                    bool
}

// Axes is the number of coordinates of an image.
func (l Layout) Axes() int { return l.Dims + l.Extra }

// Coordinates is the number of values that are coordinates.
func (l Layout) Coordinates() int { return l.Rows * l.Images * l.Axes() }

// Free is the number of values that are weights.
func (l Layout) Free() int {
	if l.Learnt {
		return l.Rows * l.Images
	}
	return 0
}

// Expand returns the values for a start, with all of a row's images at its place, and a little noise on the extra axes.
func (l Layout) Expand(start []float32, seed int64) []float32 {
	if l.Coordinates() == len(start) {
		return start
	}
	values := make([]float32, l.Coordinates()+l.Free())
	for image := range l.Rows * l.Images {
		first := image * l.Axes()
		copy(values[first:], start[image/l.Images*l.Dims:][:l.Dims])
		for i := first + l.Dims; i < first+l.Axes(); i++ {
			values[i] = float32(StartSpread * random.Normal(uint64(seed), -2, i))
		}
	}
	return values
}

// logProportions sets dst to log π for each image of a row, the softmax of their weights.
func (l Layout) logProportions(dst []float64, values []float32, row int) {
	for b := range dst {
		dst[b] = 0
		if l.Learnt {
			dst[b] = float64(values[l.Coordinates()+row*l.Images+b])
		}
	}
	total := force.LogSumExp(dst)
	for b := range dst {
		dst[b] -= total
	}
}

// Width returns the length of a row of the finished map: its position, or else the position and
// proportion of each of its images, the heaviest first.
func (l Layout) Width() int {
	if l.Images == 1 {
		return l.Dims
	}
	return l.Images * (l.Dims + 1)
}

// AppendRow appends a row of the finished map.
func (l Layout) AppendRow(dst, values []float32, row int) []float32 {
	if l.Images == 1 {
		return append(dst, values[row*l.Axes():][:l.Dims]...)
	}
	logs, order := make([]float64, l.Images), make([]int, l.Images)
	l.logProportions(logs, values, row)
	for b := range order {
		order[b] = b
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(logs[b], logs[a]) })
	for _, b := range order {
		dst = append(dst, values[(row*l.Images+b)*l.Axes():][:l.Dims]...)
		dst = append(dst, float32(elementary.Exp(max(logs[b], -80))))
	}
	return dst
}

// Heaviest returns the position of each row's first image in a finished map.
func (l Layout) Heaviest(finished []float32) []float32 {
	if l.Images == 1 {
		return finished
	}
	y := make([]float32, 0, l.Rows*l.Dims)
	for row := range slices.Chunk(finished, l.Width()) {
		y = append(y, row[:l.Dims]...)
	}
	return y
}
