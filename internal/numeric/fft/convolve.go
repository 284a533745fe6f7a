// Package fft convolves a real float32 grid with an even kernel.
//
// The grid is transformed down its columns in strips of 16, half as real parts and half as
// imaginary. The half spectrum that this leaves is transformed across, in bands of 8
// frequencies. The padding is never stored, and its zero columns are never transformed.
package fft

import (
	"github.com/sneq/sneq/internal/numeric/par"
	"github.com/sneq/sneq/internal/numeric/simd"
)

// Strip is the number of columns transformed together. A grid's width is a multiple of it.
const Strip = 2 * simd.Lanes

// MaxSize is the longest period on either axis.
const MaxSize = 1 << 16

// A Kernel is a periodic function on a grid that is even along each axis.
type Kernel struct {
	// Width and Height are the periods, which come from Size.
	Width, Height int
	// At returns the value at an offset of up to half a period.
	At func(dx, dy int) float32
	// Filter multiplies the spectrum along each axis. Frequency is in cycles per node.
	Filter func(frequency float64) float64
}

// A Convolver keeps a kernel's spectrum and its working memory. It does one grid at a time.
type Convolver struct {
	kernels      simd.Kernels
	pool         *par.Pool
	down, across *plan
	places       [][2]uint16    // where down leaves frequencies k and -k
	spectrum     []float32      // by band, place across, and frequency within the band
	half         []simd.Complex // the grid after the first transform, by band and column
	samples      []float32
	lines        par.Scratch[[]simd.Complex]
}

// NewConvolver returns a Convolver that needs a SetKernel.
func NewConvolver(kernels simd.Kernels, pool *par.Pool) *Convolver {
	return &Convolver{kernels: kernels, pool: pool}
}

func (c *Convolver) bands() int { return len(c.places) / simd.Lanes }

// SetKernel computes the spectrum that Convolve uses.
func (c *Convolver) SetKernel(k Kernel) {
	c.down, c.across = newPlan(c.kernels, k.Height), newPlan(c.kernels, k.Width)
	c.places = par.Resize(c.places, par.Count(k.Height/2+1, simd.Lanes)*simd.Lanes)
	downFilter := make([]float32, len(c.places))
	for f := range c.places {
		g := f % k.Height
		c.places[f] = [2]uint16{uint16(c.down.place(g)), uint16(c.down.place((k.Height - g) % k.Height))}
		// The 4 undoes the doubling of both the kernel and the grid by Untangle.
		downFilter[f] = float32(k.Filter(float64(f)/float64(k.Height)) / float64(4*k.Width*k.Height))
	}
	acrossFilter := make([]float32, k.Width)
	for f := range acrossFilter {
		acrossFilter[c.across.place(f)] = float32(k.Filter(float64(f) / float64(k.Width)))
	}

	// Only columns up to half a period are sampled and transformed: the others mirror them.
	width := par.Count(k.Width/2+1, Strip) * Strip
	c.samples = par.Resize(c.samples, width*k.Height)
	c.pool.For(k.Height/2+1, func(y int) {
		row := c.samples[y*width:][:width]
		for x := range row {
			row[x] = k.At(min(x, k.Width/2), y)
		}
		copy(c.samples[(k.Height-y)%k.Height*width:], row)
	})
	c.transformDown(c.samples, width)
	c.spectrum = par.Resize(c.spectrum, c.bands()*k.Width*simd.Lanes)
	c.eachLine(c.bands(), k.Width, func(band int, line []simd.Complex) {
		for x := range line {
			line[x] = c.half[band*width+min(x, k.Width-x)]
		}
		c.across.forward(line)
		for x := range line {
			for l, filter := range downFilter[band*simd.Lanes:][:simd.Lanes] {
				c.spectrum[(band*k.Width+x)*simd.Lanes+l] = line[x][l] * filter * acrossFilter[x]
			}
		}
	})
}

// Convolve replaces a row-major grid, which is no larger than the kernel's periods,
// with its circular convolution. Beyond its edges the grid counts as zero.
func (c *Convolver) Convolve(grid []float32, width int) {
	c.transformDown(grid, width)
	c.eachLine(c.bands(), c.across.n, func(band int, line []simd.Complex) {
		stored := c.half[band*width:][:width]
		clear(line[copy(line, stored):])
		c.across.forward(line)
		c.kernels.Multiply(line, c.spectrum[band*len(line)*simd.Lanes:])
		c.across.inverse(line)
		copy(stored, line)
	})
	c.transformUp(grid, width)
}

// transformDown fills c.half from the grid.
func (c *Convolver) transformDown(grid []float32, width int) {
	c.half = par.Resize(c.half, c.bands()*width)
	height := len(grid) / width
	c.eachStrip(width, func(x int, line, pairs []simd.Complex) {
		for y := range height {
			line[y] = simd.Complex(grid[y*width+x:])
		}
		clear(line[height:])
		c.down.forward(line)
		for band := range c.bands() {
			c.kernels.Untangle(pairs, line, c.places[band*simd.Lanes:][:simd.Lanes])
			c.kernels.Transpose(c.half[band*width+x:], 1, pairs, 2)
			c.kernels.Transpose(c.half[band*width+x+simd.Lanes:], 1, pairs[1:], 2)
		}
	})
}

// transformUp fills the grid from c.half.
func (c *Convolver) transformUp(grid []float32, width int) {
	height := len(grid) / width
	c.eachStrip(width, func(x int, line, pairs []simd.Complex) {
		for band := range c.bands() {
			c.kernels.Transpose(pairs, 2, c.half[band*width+x:], 1)
			c.kernels.Transpose(pairs[1:], 2, c.half[band*width+x+simd.Lanes:], 1)
			c.kernels.Tangle(line, pairs, c.places[band*simd.Lanes:min((band+1)*simd.Lanes, len(line)/2+1)])
		}
		c.down.inverse(line)
		for y := range height {
			*(*simd.Complex)(grid[y*width+x:]) = line[y]
		}
	})
}

// eachStrip lends body a column of elements, and room for one band's untangled pairs.
func (c *Convolver) eachStrip(width int, body func(x int, line, pairs []simd.Complex)) {
	c.eachLine(width/Strip, c.down.n+2*simd.Lanes, func(strip int, line []simd.Complex) {
		body(strip*Strip, line[:c.down.n], line[c.down.n:])
	})
}

func (c *Convolver) eachLine(count, length int, body func(i int, line []simd.Complex)) {
	c.pool.For(count, func(i int) {
		line := c.lines.Get()
		defer c.lines.Put(line)
		*line = par.Resize(*line, length)
		body(i, *line)
	})
}
