package knn

import (
	"sort"

	"github.com/sneq/sneq/internal/numeric/simd"
)

// Cells describe a reference table whose rows are sorted by cell. A row's id is its place in that order.
type Cells struct {
	width  int
	starts []int     // the first row of each cell that has any, and then the number of rows
	panels []float32 // those cells' centres
}

// NewCells takes the centre and the number of rows of each cell.
func NewCells(centres []float32, sizes []int64) *Cells {
	c := &Cells{width: len(centres) / len(sizes), starts: []int{0}}
	var kept []float32
	for cell, size := range sizes {
		if size > 0 {
			c.starts = append(c.starts, c.rows()+int(size))
			kept = append(kept, centres[cell*c.width:][:c.width]...)
		}
	}
	c.panels = simd.Pack(make([]float32, simd.Padded(c.count())*c.width), kept, c.width, infinity)
	return c
}

// Bytes returns the memory that c holds.
func (c *Cells) Bytes() int { return 4*len(c.panels) + 8*len(c.starts) }

// Shape returns the size of the reference table.
func (c *Cells) Shape() (rows, width int) { return c.rows(), c.width }

func (c *Cells) count() int        { return len(c.starts) - 1 }
func (c *Cells) rows() int         { return c.starts[c.count()] }
func (c *Cells) size(cell int) int { return c.starts[cell+1] - c.starts[cell] }
func (c *Cells) of(row int) int    { return sort.SearchInts(c.starts, row+1) - 1 }

// A Block is a run of reference rows, with each cell's part in panels of its own.
type Block struct {
	firstCell int
	parts     [][]float32
}

// Pack lays out reference rows, the first of which has the given id.
func (c *Cells) Pack(first int, rows []float32) *Block {
	end := first + len(rows)/c.width
	b := &Block{firstCell: c.of(first)}
	buffer := make([]float32, len(rows)+(c.of(end-1)-b.firstCell+1)*simd.Panel*c.width)
	for cell := b.firstCell; c.starts[cell] < end; cell++ {
		lo, hi := max(c.starts[cell], first)-first, min(c.starts[cell+1], end)-first
		part := simd.Pack(buffer, rows[lo*c.width:hi*c.width], c.width, infinity)
		b.parts, buffer = append(b.parts, part), buffer[len(part):]
	}
	return b
}

// Bytes returns the memory that b holds.
func (b *Block) Bytes() int { return 4 * cap(b.parts[0]) }
