package coordinator

import (
	"cmp"
	"slices"

	"github.com/sneq/sneq/internal/job"
	"github.com/sneq/sneq/internal/numeric/elementary"
	"github.com/sneq/sneq/internal/numeric/force"
	"github.com/sneq/sneq/internal/numeric/random"
)

// A layout says what a descent's values are: the coordinates of each image of each row, extra axes last,
// and then a free weight for each image, if the proportions are learnt.
type layout struct {
	rows, images, dims, extra int
	learnt                    bool
}

func newLayout(rows int, o job.Options) layout {
	return layout{rows, o.Images, o.Dims, o.ExtraDims, o.Images > 1 && o.Proportions == job.Learnt}
}

func (l layout) axes() int        { return l.dims + l.extra }
func (l layout) coordinates() int { return l.rows * l.images * l.axes() }

func (l layout) free() int {
	if l.learnt {
		return l.rows * l.images
	}
	return 0
}

// expand returns the values for a start, with all of a row's images at its place, and a little noise on the extra axes.
func (l layout) expand(start []float32, seed int64) []float32 {
	if l.coordinates() == len(start) {
		return start
	}
	values := make([]float32, l.coordinates()+l.free())
	for image := range l.rows * l.images {
		first := image * l.axes()
		copy(values[first:], start[image/l.images*l.dims:][:l.dims])
		for i := first + l.dims; i < first+l.axes(); i++ {
			values[i] = float32(startSpread * random.Normal(uint64(seed), -2, i))
		}
	}
	return values
}

// logProportions sets dst to log π for each image of a row, the softmax of their weights.
func (l layout) logProportions(dst []float64, values []float32, row int) {
	for b := range dst {
		if dst[b] = 0; l.learnt {
			dst[b] = float64(values[l.coordinates()+row*l.images+b])
		}
	}
	total := force.LogSumExp(dst)
	for b := range dst {
		dst[b] -= total
	}
}

// width returns the length of a row of the finished map: its position, or else the position and
// proportion of each of its images, the heaviest first.
func (l layout) width() int {
	if l.images == 1 {
		return l.dims
	}
	return l.images * (l.dims + 1)
}

// appendRow appends a row of the finished map.
func (l layout) appendRow(dst, values []float32, row int) []float32 {
	if l.images == 1 {
		return append(dst, values[row*l.axes():][:l.dims]...)
	}
	logs, order := make([]float64, l.images), make([]int, l.images)
	l.logProportions(logs, values, row)
	for b := range order {
		order[b] = b
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(logs[b], logs[a]) })
	for _, b := range order {
		dst = append(dst, values[(row*l.images+b)*l.axes():][:l.dims]...)
		dst = append(dst, float32(elementary.Exp(max(logs[b], -80))))
	}
	return dst
}

// heaviest returns the position of each row's first image in a finished map.
func (l layout) heaviest(finished []float32) []float32 {
	if l.images == 1 {
		return finished
	}
	y := make([]float32, 0, l.rows*l.dims)
	for row := range slices.Chunk(finished, l.width()) {
		y = append(y, row[:l.dims]...)
	}
	return y
}
