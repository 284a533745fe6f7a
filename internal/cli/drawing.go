package cli

import (
	"encoding/json"
	"io"
	"log/slog"
	"runtime"

	"github.com/sneq/sneq/internal/format/dataset"
	"github.com/sneq/sneq/internal/plot"
)

// A drawing is one or more maps of the same rows.
type drawing struct {
	// title goes above several maps.
	title string
	dims  int
	maps  []drawnMap
	// columns is the number of maps across a sheet.
	columns int
	dataset.Annotations
	// colour is the label to colour by, if there are any.
	colour int
	// backdrop is the map that the rows were placed on, if they were.
	backdrop []float32
	log      *slog.Logger
}

type drawnMap struct {
	title string
	y     []float32
	// images are a mixture's, as in coordinator.Result.
	images []float32
	// report goes on a page, as JSON. It may be nil.
	report any
}

// write draws in the format that path's extension names.
func (d drawing) write(w io.Writer, path string) error {
	// A picture takes its memory all at once, which on top of the garbage could pass --memory.
	runtime.GC()
	f := plot.Figure{Title: d.title, Columns: d.columns, Annotations: d.Annotations, Colour: d.colour, Log: d.log}
	for _, m := range d.maps {
		report, err := json.Marshal(m.report)
		if err != nil {
			return err
		}
		f.Maps = append(f.Maps, plot.Scatter{Title: m.title, Dims: d.dims, Y: m.y, Images: m.images, Backdrop: d.backdrop, Report: report})
	}
	return plot.Write(w, path, f)
}
