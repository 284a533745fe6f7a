package plot

import (
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"io"
	"math"
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgimg"
)

// pixelDPI makes one of vg's points one pixel.
const pixelDPI = 72

type pngCanvas struct {
	page   *vgimg.Canvas
	height int
}

func newPNG(size image.Point) canvas {
	page := vgimg.NewWith(vgimg.UseWH(vg.Length(size.X), vg.Length(size.Y)), vgimg.UseDPI(pixelDPI))
	return pngCanvas{page, size.Y}
}

func (c pngCanvas) text(p image.Point, s string, style textStyle) {
	s = strings.Map(func(r rune) rune {
		if lacksGlyph(r) {
			return '□' // rather than a gap that nobody would notice
		}
		return r
	}, s)
	p.X -= style.width(s) * int(style.anchor) / 2
	c.page.SetColor(style.colour)
	// vg measures up from the bottom of the page.
	c.page.FillString(style.face(), vg.Point{X: vg.Length(p.X), Y: vg.Length(c.height - p.Y)}, s)
}

func (c pngCanvas) fill(box image.Rectangle, colour color.RGBA) {
	draw.Draw(c.page.Image(), box, image.NewUniform(colour), image.Point{}, draw.Src)
}

// image copies pixels itself, because vg would resample them.
func (c pngCanvas) image(corner image.Point, img image.Image) {
	draw.Draw(c.page.Image(), img.Bounds().Add(corner), img, image.Point{}, draw.Src)
}

func (c pngCanvas) cloud(cl cloud) {
	c.image(cl.box.Min, rasterise(cl))
	at := func(d dot) vg.Point {
		return vg.Point{X: vg.Length(float64(cl.box.Min.X) + d.x), Y: vg.Length(float64(c.height-cl.box.Min.Y) - d.y)}
	}
	stroke := func(path vg.Path, colour color.RGBA, opacity float64) {
		c.page.SetColor(color.NRGBA{colour.R, colour.G, colour.B, uint8(255 * opacity)})
		c.page.Stroke(path)
	}
	c.page.SetLineWidth(joinWidth)
	for _, join := range cl.joins {
		var line, ring vg.Path
		line.Move(at(join[0]))
		line.Line(at(join[1]))
		stroke(line, join[0].colour, joinOpacity(len(cl.joins)))
		ring.Arc(at(join[1]), vg.Length(cl.radius()), 0, 2*math.Pi)
		stroke(ring, join[0].colour, cl.opacity())
	}
}

func (c pngCanvas) encode(w io.Writer) error { return encodePNG(w, c.page.Image()) }

// encodePNG favours speed: compressing harder takes longer than all the drawing.
func encodePNG(w io.Writer, img image.Image) error {
	encoder := png.Encoder{CompressionLevel: png.BestSpeed}
	return encoder.Encode(w, img)
}
