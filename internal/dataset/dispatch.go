package dataset

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/sneq/sneq/internal/invalid"
	"github.com/sneq/sneq/internal/numeric/matrix"
	"github.com/sneq/sneq/internal/storage/spool"
)

// readTable reads a source of any format, under the contract of File.Read.
func readTable(src *source, opts Options, emit emitFunc) (t *Table, err error) {
	err = withFormat(src, func(f *format, src *source) (err error) {
		if err := f.checkFlags(src.name, opts); err != nil {
			return err
		}
		t, err = readJudged(f, src, opts, emit)
		return err
	})
	return t, err
}

// withFormat calls use with the source's format, and with the source unzipped if that format seeks.
func withFormat(src *source, use func(*format, *source) error) (err error) {
	defer func() { err = src.cause(err) }()
	in, err := src.stream()
	if err != nil {
		return err
	}
	f, err := formatOf(in)
	if err != nil {
		return err
	}
	if !f.seeks {
		return use(f, src)
	}
	if in.gzipped {
		var plain spool.Spool
		defer plain.Close()
		if _, err := io.Copy(&plain, in); err != nil {
			return err
		}
		src = src.another(src.name, &plain, plain.Size())
	}
	// These formats are parsed by libraries, which meet some damage with a panic.
	defer func() {
		if p := recover(); p != nil {
			err = damaged(src.name, p)
		}
	}()
	return use(f, src)
}

// damaged blames the file for a library's error or panic. A refusal stays as it is.
func damaged(name string, cause any) error {
	if err, ok := cause.(error); ok && errors.Is(err, invalid.Err) {
		return err
	}
	return invalid.Errorf("%s is damaged or cut short (%.200v); copy or export the file again", name, cause)
}

// streamed adapts a reader of dense rows that goes through its file once.
func streamed(read func(context.Context, *input, Options, func([]float64) error) (*Table, error)) readFunc {
	return func(ctx context.Context, src *source, opts Options, emit emitFunc) (*Table, error) {
		in, err := src.stream()
		if err != nil {
			return nil, err
		}
		return read(ctx, in, opts, emit.dense)
	}
}

func (emit emitFunc) dense(row []float64) error { return emit(matrix.DenseRow(row)) }

// checkFlags refuses a flag that the format would ignore.
func (f *format) checkFlags(name string, o Options) error {
	for _, flag := range []struct {
		name  string
		given bool
	}{
		{"--transpose", o.Transpose}, {"--id-column", o.IDColumn != ""}, {"--drop", len(o.Drop) > 0}, {"--labels", len(o.LabelColumns) > 0},
		{"--keep", len(o.Keep) > 0}, {"--use", o.Use != ""}, {"--genome", len(o.Genomes) > 0}, {"--feature-type", len(o.FeatureTypes) > 0},
	} {
		switch {
		case !flag.given || slices.Contains(f.flags, flag.name):
		case flag.name == "--keep" && slices.Contains(f.flags, "--drop"):
		case flag.name == "--labels":
			return invalid.Errorf("%s is %s, which has no label column %s; give --labels a file", name, f.what, quote(o.LabelColumns[0]))
		default:
			return invalid.Errorf("%s is %s, to which %s does not apply; leave the flag out", name, f.what, flag.name)
		}
	}
	return nil
}
