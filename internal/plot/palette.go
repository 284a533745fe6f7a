package plot

import (
	"image/color"
	"math"
)

var (
	white      = rgb(0xffffff)
	ink        = rgb(0x1c1c1c)
	faintInk   = rgb(0x686868)
	ruleGrey   = rgb(0xe0e0e0)
	pooledGrey = rgb(0xa0a0a0)
	blankGrey  = rgb(0xc8c8c8)
	paleGrey   = rgb(0xdcdcdc)
)

// palette opens with ten plain hues. Each later colour is the farthest, in
// Oklab, from the greys and all before it, among those that show well on white.
var palette = [...]uint32{
	0x2468b4, 0xf28a1a, 0x2e9e48, 0xd62f35, 0x8e55c8, 0x86502c, 0xee78bc, 0x1fbccf, 0xb5b820, 0x1c2a66,
	0x0c4c0c, 0x740c5c, 0x0cec8c, 0x849cf4, 0x34746c, 0x540ca4, 0xbc2c8c, 0x6c547c, 0x94842c, 0xb46c7c,
	0x940c24, 0xdcacf4, 0x0c34b4, 0x84cc9c, 0xcc74f4, 0xec9c94, 0x5c6cf4, 0x0c4c5c, 0x8c149c, 0x5c640c,
	0x4c2414, 0xf40ccc, 0x6c0cf4, 0xbc0cf4, 0x3cc40c, 0x548cb4, 0xf43484, 0xf4bc64, 0x24e4f4, 0x1444f4,
	0xf4645c, 0xc4640c, 0xa47cc4, 0x9cdc0c, 0x643c44, 0x5c44bc, 0xa4445c, 0x14a494, 0x0cf40c, 0x4c0c6c,
	0x8cc4f4, 0xcc54bc, 0x7cac6c, 0x0c94f4, 0x443c84, 0x0c7c0c, 0xbc9c5c, 0x0c0c94, 0x9414d4, 0x9c0c6c,
	0x540c3c, 0x846c9c, 0xc4d46c, 0xc494c4, 0xbc0cbc, 0x9c6cf4, 0x0cc47c, 0x946c54, 0x4c4c24, 0xac340c,
	0x5c8c64, 0x440cdc, 0xf454f4, 0x0c643c, 0x944494, 0xf484f4, 0x2c340c, 0x245c84, 0xccb48c, 0xd4846c,
	0x8444f4, 0x6c0c1c, 0xdc648c, 0xd40c64, 0x6c2c84, 0x442c54, 0xf4b4cc, 0x74ac14, 0x747cd4, 0x6ca4cc,
	0x7ccc5c, 0x8cbcbc, 0x740cbc, 0x2ce4bc, 0xcc4cec, 0xa49c0c, 0x547494, 0x7c340c, 0x846c14, 0xbc0c3c,
}

// plainColours is how many of the palette's colours the eye tells apart without the help of position.
const plainColours = 30

// rampStops grow steadily lighter, so the ramp survives grey print and colour blindness.
var rampStops = [...]uint32{0x38125c, 0x3a4c94, 0x24849a, 0x2fae7c, 0x90cc44, 0xf2d81e}

func rgb(v uint32) color.RGBA {
	return color.RGBA{R: uint8(v >> 16), G: uint8(v >> 8), B: uint8(v), A: 255}
}

func packed(c color.RGBA) uint32 { return uint32(c.R)<<16 | uint32(c.G)<<8 | uint32(c.B) }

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
