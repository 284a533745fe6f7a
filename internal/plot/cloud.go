package plot

import (
	"image"
	"image/color"
	"iter"
	"math"
	"math/rand/v2"
)

// inset is the room a cloud leaves at its edges. It exceeds any dot's radius.
const inset = 16

// A cloud is one view of a map, ready for a canvas.
type cloud struct {
	box   image.Rectangle
	rows  int
	dots  iter.Seq[dot] // each at least inset from the box's edges
	under *cloud        // drawn first, in the same box; may be nil
	joins [][2]dot      // a split row's images, with a line between them
}

// A dot is one row, placed from the corner of its cloud's box.
type dot struct {
	x, y   float64
	colour color.RGBA
}

// radiusShare is a dot's radius over the map's width. It falls more slowly than the room each row has,
// so larger maps look fuller.
func radiusShare(rows int) float64 { return 0.058 / math.Cbrt(float64(rows)) }

func (c cloud) radius() float64 {
	const smallest, largest = 0.5, 11
	return min(max(radiusShare(c.rows)*float64(c.box.Dx()), smallest), largest)
}

// opacity is that of a dot on its own: nearly solid up to 1,000 rows, faint at ten million.
func (c cloud) opacity() float64 {
	return min(max(1.24-0.13*math.Log10(float64(c.rows)), 0.3), 0.85)
}

// hash looks random but depends only on the dot, not on its row's number.
func (d dot) hash() uint64 {
	return rand.NewPCG(math.Float64bits(d.y)^uint64(packed(d.colour)), math.Float64bits(d.x)).Uint64()
}
