package plot

import (
	"errors"
	"fmt"
	"image"
	"io"
	"math"
	"path/filepath"
	"strings"

	"github.com/sneq/sneq/internal/invalid"
)

// Labels gives row i the label Levels[Codes[i]]. The zero value draws every
// row in one colour, with no legend.
//
// Up to 100 labels get a colour each. Of any more, the 30 commonest do and the rest share a grey.
// Numbers get a colour ramp instead when there are over 100, or over 30 and not all are integers.
type Labels struct {
	Name   string
	Levels []string
	Codes  []int32
}

// Scatter is one map to draw.
type Scatter struct {
	Title  string
	Dims   int       // 1, 2 or 3
	Y      []float32 // row-major
	Labels Labels
}

var formats = map[string]func(size image.Point) canvas{".png": newPNG, ".svg": newSVG}

func extension(path string) string { return strings.ToLower(filepath.Ext(path)) }

// CheckPath returns an [invalid.Err] unless path's extension names a picture format.
func CheckPath(path string) error {
	if formats[extension(path)] == nil {
		return invalid.Errorf("cannot tell a picture format from the name %q; end it in .png or .svg", path)
	}
	return nil
}

// Write draws s to w in the format that path's extension names.
// An empty or non-finite map is an [invalid.Err].
func Write(w io.Writer, path string, s Scatter) error {
	return WriteSheet(w, path, []Scatter{s}, 1)
}

// WriteSheet draws several maps of the same rows as a titled grid with the
// given number of columns. The first map's labels colour them all.
func WriteSheet(w io.Writer, path string, maps []Scatter, columns int) error {
	if err := CheckPath(path); err != nil {
		return err
	}
	if len(maps) == 0 || columns < 1 {
		return fmt.Errorf("plot: a sheet of %d maps in %d columns is empty", len(maps), columns)
	}
	for _, s := range maps {
		if err := s.check(); err != nil {
			return err
		}
		if s.rows() != maps[0].rows() {
			return fmt.Errorf("plot: maps of %d and %d rows cannot share a sheet", maps[0].rows(), s.rows())
		}
	}
	if err := maps[0].Labels.check(maps[0].rows()); err != nil {
		return err
	}

	page := newSheet(maps, min(columns, len(maps)))
	c := formats[extension(path)](page.size())
	page.draw(c)
	return c.encode(w)
}

func (s Scatter) rows() int { return len(s.Y) / s.Dims }

func (s Scatter) row(i int) []float32 { return s.Y[i*s.Dims : (i+1)*s.Dims] }

func (s Scatter) check() error {
	switch {
	case s.Dims < 1 || s.Dims > 3:
		return invalid.Errorf("the map has %d dimensions; give one with 1, 2 or 3 to draw", s.Dims)
	case len(s.Y) == 0:
		return invalid.Errorf("the map has no rows; give one with at least one to draw")
	case len(s.Y)%s.Dims != 0:
		return fmt.Errorf("plot: %d values do not make rows of %d", len(s.Y), s.Dims)
	}
	for i, v := range s.Y {
		if math.IsNaN(float64(v)) || math.IsInf(float64(v), 0) {
			return invalid.Errorf("row %d of the map holds %v, which cannot be drawn; fix or remove that row", i/s.Dims+1, v)
		}
	}
	return nil
}

func (l Labels) check(rows int) error {
	if len(l.Codes) != 0 && len(l.Codes) != rows {
		return invalid.Errorf("%d labels for a map of %d rows; give one label for each row", len(l.Codes), rows)
	}
	for _, code := range l.Codes {
		if code < 0 || int(code) >= len(l.Levels) {
			return errors.New("plot: a label's code names no level")
		}
	}
	return nil
}
