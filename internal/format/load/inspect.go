package load

import (
	"context"

	"github.com/sneq/sneq/internal/format"
	"github.com/sneq/sneq/internal/format/dataset"
	"github.com/sneq/sneq/internal/numeric/matrix"
)

// Inspect describes the file. One with no index of its own, such as a CSV, is read through.
func (f *File) Inspect(ctx context.Context) (c *dataset.Contents, err error) {
	err = WithFormat(f.Source(ctx), func(kind *format.Format, src *format.Source) (err error) {
		if err := kind.CheckFlags(src.Name, f.options); err != nil {
			return err
		}
		if kind.Inspect != nil {
			c, err = kind.Inspect(ctx, src, f.options)
		} else {
			c, err = inspectByReading(ctx, kind.Read, src, f.options)
		}
		if err == nil && c.Format == "" {
			c.Format = kind.What
		}
		return err
	})
	return c, err
}

func inspectByReading(ctx context.Context, read format.ReadFunc, src *format.Source, opts dataset.Options) (*dataset.Contents, error) {
	t, err := read(ctx, src, opts, func(matrix.Row) error { return nil })
	if err != nil {
		return nil, err
	}
	only := dataset.Matrix{Rows: t.Rows, Columns: int64(t.Columns), Layout: "dense", Default: true}
	return &dataset.Contents{Matrices: []dataset.Matrix{only}, Labels: dataset.DescribeLabels(t.Labels), Notes: t.Notes}, nil
}
