package plot

import (
	"image"
	"math"
	"strconv"
)

const (
	barWidth   = 28
	barHeight  = 440
	tickIndent = barWidth + 12
)

// A colourBar explains the ramp, with the lowest value at the bottom.
type colourBar struct{ ticks []tick }

type tick struct {
	y    int
	text string
}

// newColourBar marks the multiples of a round step, of which two to seven lie on the scale.
func newColourBar(scale interval) *colourBar {
	const mostSteps = 6
	power := math.Floor(math.Log10(scale.span() / mostSteps))
	step := math.Pow(10, power)
	for _, factor := range []float64{1, 2, 5, 10} {
		if scale.span() <= mostSteps*factor*step {
			step *= factor
			break
		}
	}
	bar := &colourBar{}
	first := math.Ceil(scale.low / step)
	for i := range mostSteps + 1 {
		v := (first + float64(i)) * step
		if t := (v - scale.low) / scale.span(); t < 1.001 {
			// Twelve digits hide the rounding in sums such as 3 × 0.1.
			bar.ticks = append(bar.ticks, tick{int((1 - t) * barHeight), strconv.FormatFloat(v, 'g', 12, 64)})
		}
	}
	return bar
}

func (b *colourBar) width() int {
	widest := 0
	for _, t := range b.ticks {
		widest = max(widest, nameStyle.width(t.text))
	}
	return tickIndent + widest
}

func (b *colourBar) draw(c canvas, corner image.Point) {
	img := image.NewRGBA(image.Rect(0, 0, barWidth, barHeight))
	for y := range barHeight {
		shade := ramp(1 - float64(y)/(barHeight-1))
		for x := range barWidth {
			img.SetRGBA(x, y, shade)
		}
	}
	c.image(corner, img)
	for _, t := range b.ticks {
		c.text(corner.Add(image.Pt(tickIndent, t.y+nameStyle.size/3)), t.text, nameStyle)
	}
}
