package dataset

import (
	"context"

	"github.com/sneq/sneq/internal/numeric/matrix"
)

// Contents is what a file offers. Its JSON form is the output of sneq inspect --json.
type Contents struct {
	Format       string        `json:"format"`
	Matrices     []Matrix      `json:"matrices"`
	Labels       []LabelColumn `json:"labels,omitempty"`
	Genomes      []Count       `json:"genomes,omitempty"`
	FeatureTypes []Count       `json:"feature_types,omitempty"`
	Notes        []string      `json:"notes,omitempty"`
}

// A Matrix is a table of numbers in a file, shaped as sneq would read it.
type Matrix struct {
	Name    string `json:"name"` // for --use; empty if the file has no choice
	Rows    int64  `json:"rows"`
	Columns int64  `json:"columns"`
	Layout  string `json:"layout"`  // dense, csr, csc or coo
	Default bool   `json:"default"` // it is read when --use is not given
}

// A LabelColumn is a column that --labels can name.
type LabelColumn struct {
	Name    string `json:"name"`
	Numeric bool   `json:"numeric"`
	Levels  int    `json:"levels,omitempty"` // distinct values; 0 if they were not counted
}

// A Count is the number of features of one genome or type.
type Count struct {
	Name     string `json:"name"`
	Features int    `json:"features"`
}

// Inspect describes the file. One with no index of its own, such as a CSV, is read through.
func (f *File) Inspect(ctx context.Context) (c *Contents, err error) {
	err = withFormat(f.source(ctx), func(kind *format, src *source) (err error) {
		if err := kind.checkFlags(src.name, f.options); err != nil {
			return err
		}
		if kind.inspect != nil {
			c, err = kind.inspect(ctx, src, f.options)
		} else {
			c, err = inspectByReading(ctx, kind.read, src, f.options)
		}
		if err == nil && c.Format == "" {
			c.Format = kind.what
		}
		return err
	})
	return c, err
}

func inspectByReading(ctx context.Context, read readFunc, src *source, opts Options) (*Contents, error) {
	t, err := read(ctx, src, opts, func(matrix.Row) error { return nil })
	if err != nil {
		return nil, err
	}
	return &Contents{Matrices: []Matrix{{"", t.Rows, int64(t.Columns), "dense", true}}, Labels: describeLabels(t.Labels), Notes: t.Notes}, nil
}

func describeLabels(labels []Label) (columns []LabelColumn) {
	for _, l := range labels {
		columns = append(columns, LabelColumn{l.Name, l.Numeric, len(l.Levels)})
	}
	return columns
}
