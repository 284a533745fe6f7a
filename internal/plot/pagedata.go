package plot

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"

	"github.com/sneq/sneq/internal/format/dataset"
	"github.com/sneq/sneq/internal/numeric/random"
)

// pageData is what the page's script reads. page/data.js describes each field.
type pageData struct {
	Total  int         `json:"total"`
	Rows   int         `json:"rows"`
	Sample []byte      `json:"sample,omitempty"`
	IDs    *pageIDs    `json:"ids,omitempty"`
	Maps   []pageMap   `json:"maps"`
	Labels []pageLabel `json:"labels"`
	Colour int         `json:"colour"`
	Plain  uint32      `json:"plain"`
	Pale   uint32      `json:"pale"`
}

type pageIDs struct {
	Heading string         `json:"heading"`
	Values  []string       `json:"values"`
	Inert   map[int]string `json:"inert"`
}

type pageMap struct {
	Title    string       `json:"title"`
	Dims     int          `json:"dims"`
	Frame    [][2]float64 `json:"frame"`
	Cloud    pageCloud    `json:"cloud"`
	Backdrop pageCloud    `json:"backdrop,omitzero"`
	Joins    *pageJoins   `json:"joins,omitempty"`
	Notes    []string     `json:"notes,omitempty"`
	Facts    []section    `json:"facts,omitempty"`
}

type pageCloud struct {
	Axes    [][]byte `json:"axes"`
	Radius  float64  `json:"radius"`
	Opacity float64  `json:"opacity"`
}

type pageLabel struct {
	Name    string      `json:"name"`
	Levels  []string    `json:"levels"`
	Codes   []byte      `json:"codes"`
	Shades  []byte      `json:"shades"`
	Colours []uint32    `json:"colours"`
	Groups  []pageGroup `json:"groups"`
	Ticks   []pageTick  `json:"ticks,omitempty"`
}

type pageGroup struct {
	Name  string `json:"name"`
	Rows  int    `json:"rows"`
	Shade int    `json:"shade"`
}

type pageTick struct {
	At   float64 `json:"at"`
	Text string  `json:"text"`
}

// newPageData takes a sample of the rows. Frames and colours come from all of them, as a picture's do.
func newPageData(f Figure, count int) (pageData, error) {
	rows := random.Sample(0, f.rows(), count)
	d := pageData{Total: f.rows(), Rows: len(rows), Labels: []pageLabel{}, Colour: f.Colour, Plain: palette[0], Pale: packed(paleGrey)}
	if d.Rows < d.Total {
		d.Sample = integers(rows, d.Total)
	}
	if f.IDs != nil {
		d.IDs = &pageIDs{Heading: dataset.Inert(cmp.Or(f.IDName, "id")), Inert: map[int]string{}}
		for i, row := range rows {
			d.IDs.Values = append(d.IDs.Values, f.IDs[row])
			if text := dataset.Inert(f.IDs[row]); text != f.IDs[row] {
				d.IDs.Inert[i] = text
			}
		}
	}
	for _, l := range f.Labels {
		d.Labels = append(d.Labels, newPageLabel(l, rows))
	}
	for _, s := range f.Maps {
		m, err := newPageMap(s, rows)
		if err != nil {
			return d, err
		}
		d.Maps = append(d.Maps, m)
	}
	return d, nil
}

func newPageMap(s Scatter, rows []int) (m pageMap, err error) {
	m = pageMap{Title: s.Title, Dims: s.Dims, Cloud: newPageCloud(s, rows)}
	f, outside := newFrame(s)
	for _, r := range f {
		m.Frame = append(m.Frame, [2]float64{r.low, r.high})
	}
	m.Notes, m.Joins = s.notes(outside), newPageJoins(s, rows)
	if under := s.under(); under.rows() > 0 {
		m.Backdrop = newPageCloud(under, random.Sample(0, under.rows(), maxPageRows))
		if under.rows() > maxPageRows {
			m.Notes = append(m.Notes, fmt.Sprintf("The grey shows a random sample of %s", commas(maxPageRows)))
		}
	}
	m.Facts, err = readReport(s.Report)
	return m, err
}

func newPageCloud(s Scatter, rows []int) pageCloud {
	c := pageCloud{Radius: radiusShare(len(rows)), Opacity: cloud{rows: len(rows)}.opacity()}
	for axis := range s.Dims {
		values := make([]byte, 0, 4*len(rows))
		for _, row := range rows {
			values = binary.LittleEndian.AppendUint32(values, math.Float32bits(s.row(row)[axis]))
		}
		c.Axes = append(c.Axes, values)
	}
	return c
}

// newPageLabel keeps only the levels that the rows have.
func newPageLabel(l dataset.Label, rows []int) pageLabel {
	const noValue = math.MaxUint8 // the shade after the ramp's
	c := newColouring(l)
	p := pageLabel{Name: l.Name, Groups: []pageGroup{}}
	shadeOf := func(level int32) uint8 { return c.groupOf[level] }
	if c.scale != nil {
		for shade := range noValue {
			p.Colours = append(p.Colours, packed(ramp(float64(shade)/(noValue-1))))
		}
		for _, t := range newColourBar(*c.scale).ticks {
			p.Ticks = append(p.Ticks, pageTick{float64(t.y) / barHeight, t.text})
		}
		shadeOf = func(level int32) uint8 {
			if v, ok := number(l.Levels[level]); ok {
				return uint8(math.Round((v - c.scale.low) / c.scale.span() * (noValue - 1)))
			}
			return noValue
		}
	}
	for _, g := range c.groups {
		p.Groups = append(p.Groups, pageGroup{g.name, g.rows, len(p.Colours)})
		p.Colours = append(p.Colours, packed(g.colour))
	}

	codes, kept := make([]int, len(rows)), make([]int32, len(l.Levels)) // kept counts from 1
	for i, row := range rows {
		level := l.Codes[row]
		if kept[level] == 0 {
			p.Levels, p.Shades = append(p.Levels, l.Levels[level]), append(p.Shades, shadeOf(level))
			kept[level] = int32(len(p.Levels))
		}
		codes[i] = int(kept[level]) - 1
	}
	p.Codes = integers(codes, len(p.Levels))
	return p
}

func integerBytes(bound int) int {
	if bound <= 1<<8 {
		return 1
	}
	return 4
}

// integers encodes values that are all below bound.
func integers(values []int, bound int) []byte {
	width := integerBytes(bound)
	var out []byte
	for i, v := range values {
		out = binary.LittleEndian.AppendUint32(out, uint32(v))[:(i+1)*width]
	}
	return out
}
