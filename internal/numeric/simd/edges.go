package simd

import (
	"math"

	"github.com/sneq/sneq/internal/numeric/elementary"
)

// An EdgeGroup is eight edges of one row of P. Spare edges point at the row itself.
type EdgeGroup struct {
	Columns [Lanes]uint32
	Weights [Lanes]Weight
}

// A Tile is a run of rows of P. The i-th is row First + i of the map, and has Groups[Ends[i-1]:Ends[i]],
// which may not be empty. The kernels trust every column to be a row of the map.
type Tile struct {
	First  int
	Ends   []uint32
	Groups []EdgeGroup
}

// A Weight is a number from MinWeight to just under 2, with 5 bits of exponent and 11 of fraction.
type Weight uint16

// MinWeight is the least value of a Weight.
const MinWeight = 1.0 / (1 << 31)

const (
	weightBias  = 96 << 23
	weightShift = 12
)

// NewWeight rounds v, which must be in range, by at most one part in 4,096.
func NewWeight(v float32) Weight {
	return Weight((math.Float32bits(v) - weightBias + 1<<(weightShift-1)) >> weightShift)
}

// Value returns the number that w stands for.
func (w Weight) Value() float32 { return math.Float32frombits(uint32(w)<<weightShift | weightBias) }

func (portable) Attract(dst, y []float32, dims int, t *Tile, floor float32) {
	start := uint32(0)
	for i, end := range t.Ends {
		if dims == 2 {
			dst[2*i], dst[2*i+1] = attractPlane(y, t.First+i, t.Groups[start:end], floor)
		} else {
			attractAny(dst[dims*i:][:dims], y, t.First+i, t.Groups[start:end], floor)
		}
		start = end
	}
}

func attractPlane(points []float32, i int, groups []EdgeGroup, floor float32) (fx, fy float32) {
	x, y := points[2*i], points[2*i+1]
	for g := range groups {
		group := &groups[g]
		for e, j := range &group.Columns {
			dy := y - points[2*int(j)+1]
			dx := x - points[2*int(j)]
			pw := group.Weights[e].Value() / (floor + dx*dx + dy*dy)
			fx, fy = fx+pw*dx, fy+pw*dy
		}
	}
	return fx, fy
}

func attractAny(dst, y []float32, i int, groups []EdgeGroup, floor float32) {
	var d, sum [3]float32
	own := y[len(dst)*i:][:len(dst)]
	for g := range groups {
		group := &groups[g]
		for e, j := range &group.Columns {
			for axis, v := range own {
				d[axis] = v - y[len(own)*int(j)+axis]
			}
			pw := group.Weights[e].Value() / (floor + d[0]*d[0] + d[1]*d[1] + d[2]*d[2])
			sum[0], sum[1], sum[2] = sum[0]+pw*d[0], sum[1]+pw*d[1], sum[2]+pw*d[2]
		}
	}
	copy(dst, sum[:])
}

func (portable) Divergence(dst, y []float32, dims int, t *Tile, scale float32) {
	start := uint32(0)
	for i, end := range t.Ends {
		own, sum := y[dims*(t.First+i):][:dims], 0.0
		for _, group := range t.Groups[start:end] {
			for e, j := range &group.Columns {
				p, inverse := group.Weights[e].Value(), float32(1)
				for axis, v := range y[dims*int(j):][:dims] {
					inverse += (own[axis] - v) * (own[axis] - v)
				}
				sum += float64(p) * elementary.Log(float64(scale*p*inverse))
			}
		}
		dst[dims*i], start = float32(sum), end
	}
}
