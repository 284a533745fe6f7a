package plot

import (
	"image"
	"image/color"
	"image/draw"
	"math"
)

// wholeCover is the weight that a dot adds to a pixel it covers entirely.
const wholeCover = 64

// A pixelSum sums the dots on one pixel. Integers make the sums independent of their order.
type pixelSum struct{ weight, r, g, b uint64 }

// rasterise draws a cloud on white, or on the one under it. A pixel's hue is the mean
// of the dots on it, and its strength grows with the logarithm of their number.
func rasterise(c cloud) *image.RGBA {
	var img *image.RGBA
	if c.under != nil {
		img = rasterise(*c.under)
	} else {
		img = image.NewRGBA(image.Rectangle{Max: c.box.Size()})
		draw.Draw(img, img.Rect, image.White, image.Point{}, draw.Src)
	}
	width := c.box.Dx()
	sums := make([]pixelSum, width*c.box.Dy())
	shape := newStamp(c.radius(), width)
	for d := range c.dots {
		at := int(d.y)*width + int(d.x)
		for _, s := range shape {
			p := &sums[at+s.offset]
			p.weight += s.weight
			p.r += s.weight * uint64(d.colour.R)
			p.g += s.weight * uint64(d.colour.G)
			p.b += s.weight * uint64(d.colour.B)
		}
	}

	strength := shading(sums, c.opacity())
	for i, p := range sums {
		if p.weight > 0 {
			mean := color.RGBA{R: uint8(p.r / p.weight), G: uint8(p.g / p.weight), B: uint8(p.b / p.weight)}
			x, y := i%width, i/width
			img.SetRGBA(x, y, blend(img.RGBAAt(x, y), mean, strength(p.weight)))
		}
	}
	return img
}

// shading returns a pixel's opacity as a function of its weight. One dot gives
// lone, and a few times the usual depth of an inked pixel gives full colour.
func shading(sums []pixelSum, lone float64) func(weight uint64) float64 {
	var total, inked uint64
	for _, p := range sums {
		total += p.weight
		inked += min(p.weight, wholeCover)
	}
	logFull := math.Log(2.5 * float64(total) / float64(inked))
	return func(weight uint64) float64 {
		depth := float64(weight) / wholeCover
		if depth <= 1 {
			return lone * depth
		}
		return lone + (1-lone)*min(1, math.Log(depth)/logFull)
	}
}

type stampPixel struct {
	offset int
	weight uint64
}

// newStamp returns the pixels of a smooth-edged disc, as offsets in an image of the given width.
func newStamp(radius float64, width int) []stampPixel {
	var shape []stampPixel
	reach := int(math.Ceil(radius))
	for y := -reach; y <= reach; y++ {
		for x := -reach; x <= reach; x++ {
			cover := min(1, radius+0.5-math.Hypot(float64(x), float64(y)))
			if weight := math.Round(cover * wholeCover); weight > 0 {
				shape = append(shape, stampPixel{y*width + x, uint64(weight)})
			}
		}
	}
	return shape
}
