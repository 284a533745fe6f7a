package plot

import (
	"cmp"
	"fmt"
	"image/color"
	"math"
	"slices"
	"strings"

	"github.com/sneq/sneq/internal/format/dataset"
)

// A colouring gives each row its colour, and holds what the legend explains.
type colouring struct {
	name    string
	codes   []int32      // by row; empty without labels
	colours []color.RGBA // by level
	groups  []group      // the legend's lines
	groupOf []uint8      // by level; empty unless the labels are categories
	scale   *interval    // the values at the ramp's ends; nil unless the labels are continuous
}

type group struct {
	name   string
	rows   int
	colour color.RGBA
}

func newColouring(l dataset.Label) *colouring {
	c := &colouring{name: l.Name, codes: l.Codes, colours: make([]color.RGBA, len(l.Levels))}
	counts := make([]int, len(l.Levels))
	for _, code := range l.Codes {
		counts[code]++
	}
	if !c.useRamp(l.Levels, counts, l.Numeric) {
		c.usePalette(l.Levels, counts)
	}
	return c
}

func (c *colouring) colour(row int) color.RGBA {
	if len(c.codes) == 0 {
		return rgb(palette[0])
	}
	return c.colours[c.codes[row]]
}

// useRamp colours by value, if the levels in use are measurements or many numbers.
// Otherwise, integers that fit the palette are cluster ids.
func (c *colouring) useRamp(levels []string, counts []int, measured bool) bool {
	values := make([]float64, len(levels))
	scale, numbers, missing := emptyInterval(), 0, 0
	mostCategories := len(palette)
	for level, name := range levels {
		values[level] = math.NaN()
		v, ok := number(name)
		switch {
		case ok && counts[level] > 0:
			values[level] = v
			scale.include(v)
			numbers++
			if v != math.Trunc(v) {
				mostCategories = plainColours
			}
		case counts[level] == 0 || missingNumber(name):
			missing += counts[level]
		default:
			return false
		}
	}
	if measured {
		mostCategories = 1
	}
	if numbers <= mostCategories || scale.span() == 0 || math.IsInf(scale.span(), 0) {
		return false
	}
	for level, v := range values {
		c.colours[level] = blankGrey
		if !math.IsNaN(v) {
			c.colours[level] = ramp((v - scale.low) / scale.span())
		}
	}
	c.scale = &scale
	if missing > 0 {
		c.groups = []group{{"(no value)", missing, blankGrey}}
	}
	return true
}

// usePalette lists the commonest labels in natural order, then the rest, then the blanks.
func (c *colouring) usePalette(levels []string, counts []int) {
	shown := commonest(levels, counts)
	slices.SortFunc(shown, func(a, b int) int { return compareNaturally(levels[a], levels[b]) })
	c.groupOf = make([]uint8, len(levels))
	add := func(name string, colour color.RGBA, members ...int) {
		rows := 0
		for _, level := range members {
			rows += counts[level]
			c.colours[level], c.groupOf[level] = colour, uint8(len(c.groups))
		}
		if rows > 0 {
			c.groups = append(c.groups, group{name, rows, colour})
		}
	}
	for i, level := range shown {
		add(levels[level], rgb(palette[i]), level)
	}

	var pooled, blanks []int
	for level, name := range levels {
		if blank(name) {
			blanks = append(blanks, level)
		} else if counts[level] > 0 && !slices.Contains(shown, level) {
			pooled = append(pooled, level)
		}
	}
	add(fmt.Sprintf("other (%s labels)", commas(len(pooled))), pooledGrey, pooled...)
	add("(no label)", blankGrey, blanks...)
}

// commonest returns the named levels, or if they outnumber the palette, the few with the most
// rows. It avoids a full sort, since every row may have a level of its own.
func commonest(levels []string, counts []int) []int {
	var best []int
	for level, name := range levels {
		if counts[level] == 0 || blank(name) {
			continue
		}
		at, _ := slices.BinarySearchFunc(best, level, func(a, b int) int {
			return cmp.Or(counts[b]-counts[a], strings.Compare(levels[a], levels[b]))
		})
		best = slices.Insert(best, at, level)
		best = best[:min(len(best), len(palette)+1)]
	}
	if len(best) > len(palette) {
		return best[:plainColours]
	}
	return best
}
