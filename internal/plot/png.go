package plot

import (
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"io"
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

func (c pngCanvas) cloud(cl cloud) { c.image(cl.box.Min, rasterise(cl)) }

func (c pngCanvas) encode(w io.Writer) error { return encodePNG(w, c.page.Image()) }

// encodePNG favours speed: compressing harder takes longer than all the drawing.
func encodePNG(w io.Writer, img image.Image) error {
	encoder := png.Encoder{CompressionLevel: png.BestSpeed}
	return encoder.Encode(w, img)
}
