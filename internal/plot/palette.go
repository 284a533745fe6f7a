package plot

import (
	"image/color"
	"math"
)

var (
	white      = rgb(0xffffff)
	ink        = rgb(0x1c1c1c)
	faintInk   = rgb(0x686868)
	pooledGrey = rgb(0xa0a0a0)
	blankGrey  = rgb(0xc8c8c8)
)

// palette opens with ten plain hues. Each later colour is the farthest, in
// Oklab, from the greys and all before it, among those that show well on white.
var palette = [...]uint32{
	0x2468b4, 0xf28a1a, 0x2e9e48, 0xd62f35, 0x8e55c8, 0x86502c, 0xee78bc, 0x1fbccf, 0xb5b820, 0x1c2a66,
	0x0c4c0c, 0x740c5c, 0x0cec8c, 0x849cf4, 0x34746c, 0x540ca4, 0xbc2c8c, 0x6c547c, 0x94842c, 0xb46c7c,
	0x940c24, 0xdcacf4, 0x0c34b4, 0x84cc9c, 0xcc74f4, 0xec9c94, 0x5c6cf4, 0x0c4c5c, 0x8c149c, 0x5c640c,
}

// rampStops grow steadily lighter, so the ramp survives grey print and colour blindness.
var rampStops = [...]uint32{0x38125c, 0x3a4c94, 0x24849a, 0x2fae7c, 0x90cc44, 0xf2d81e}

func rgb(v uint32) color.RGBA {
	return color.RGBA{R: uint8(v >> 16), G: uint8(v >> 8), B: uint8(v), A: 255}
}

// ramp returns the colour for t, which runs from 0 to 1.
func ramp(t float64) color.RGBA {
	t *= float64(len(rampStops) - 1)
	i := min(int(t), len(rampStops)-2)
	return blend(rgb(rampStops[i]), rgb(rampStops[i+1]), t-float64(i))
}

// blend returns the colour a share t of the way from a to b.
func blend(a, b color.RGBA, t float64) color.RGBA {
	mix := func(a, b uint8) uint8 { return uint8(math.Round(float64(a)*(1-t) + float64(b)*t)) }
	return color.RGBA{R: mix(a.R, b.R), G: mix(a.G, b.G), B: mix(a.B, b.B), A: 255}
}
