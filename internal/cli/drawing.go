package cli

import (
	"io"

	"github.com/sneq/sneq/internal/dataset"
	"github.com/sneq/sneq/internal/job"
	"github.com/sneq/sneq/internal/plot"
)

// A drawing is one or more maps of the same rows.
type drawing struct {
	dims int
	maps []drawnMap
	// columns is the number of maps across a sheet.
	columns int
	dataset.Annotations
	// colour is the label to colour by, if there are any.
	colour int
	// backdrop is the map that the rows were placed on, if they were.
	backdrop []float32
}

type drawnMap struct {
	title string
	y     []float32
	// report is nil for a map that this run did not draw.
	report *job.Report
}

// write draws in the format that path's extension names.
func (d drawing) write(w io.Writer, path string) error {
	var labels plot.Labels
	if len(d.Labels) > 0 {
		l := d.Labels[d.colour]
		labels = plot.Labels{Name: l.Name, Levels: l.Levels, Codes: l.Codes}
	}
	var maps []plot.Scatter
	for _, m := range d.maps {
		maps = append(maps, plot.Scatter{Title: m.title, Dims: d.dims, Y: m.y, Labels: labels})
	}
	return plot.WriteSheet(w, path, maps, max(d.columns, 1))
}
