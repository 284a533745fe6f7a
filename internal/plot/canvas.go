package plot

import (
	"image"
	"image/color"
	"io"
)

// A canvas is a white page in one picture format. Positions and sizes are in
// pixels, from the top left corner.
type canvas interface {
	// text sets one line, which has been through shorten, on the baseline at p.
	text(p image.Point, s string, style textStyle)
	fill(box image.Rectangle, colour color.RGBA)
	image(corner image.Point, img image.Image)
	cloud(c cloud)
	encode(w io.Writer) error
}
