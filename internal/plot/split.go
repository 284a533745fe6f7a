package plot

import (
	"fmt"
	"math"
	"slices"
)

const (
	// A row is split if an image with splitWeight of it lies splitDistance from its first. At that
	// distance the map's Gaussian kernel has fallen to about 1/10,000, so the two share no neighbours.
	splitWeight, splitDistance = 0.1, 3
	joinWidth                  = 1.5
)

// splits returns the other images of the split rows, and whose each is.
func (s Scatter) splits() (others Scatter, rows []int) {
	others.Dims = s.Dims
	for u := range len(s.Images) / (s.Dims + 1) {
		image, row, squared := s.Images[u*(s.Dims+1):], u*(s.Dims+1)/(len(s.Images)/s.rows()), 0.0
		for axis, v := range s.row(row) {
			squared += float64(v-image[axis]) * float64(v-image[axis])
		}
		if image[s.Dims] >= splitWeight && squared >= splitDistance*splitDistance {
			others.Y, rows = append(others.Y, image[:s.Dims]...), append(rows, row)
		}
	}
	return others, rows
}

func (s Scatter) splitNote() string {
	_, rows := s.splits()
	return fmt.Sprintf("Split, with a line to a lighter image: %s", countRows(len(slices.Compact(rows))))
}

// joinOpacity fades the lines as they multiply.
func joinOpacity(joins int) float64 { return min(max(3/math.Sqrt(float64(joins)), 0.06), 0.6) }

type pageJoins struct {
	Rows    []int     `json:"rows"`
	Ends    pageCloud `json:"ends"`
	Opacity float64   `json:"opacity"`
}

// newPageJoins returns the joins of a page's rows, or nil if they have none.
func newPageJoins(s Scatter, shown []int) *pageJoins {
	var places, ends []int
	others, rows := s.splits()
	for i, row := range rows {
		if place, found := slices.BinarySearch(shown, row); found {
			places, ends = append(places, place), append(ends, i)
		}
	}
	if places == nil {
		return nil
	}
	return &pageJoins{places, newPageCloud(others, ends), joinOpacity(len(places))}
}
