package dataset

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"time"

	"github.com/sneq/sneq/internal/element"
	"github.com/sneq/sneq/internal/invalid"
)

// A frame is a file of typed columns, which come in groups of rows: Parquet or Arrow.
type frame struct {
	*source
	fields []field
	pandas string // the JSON that pandas stores beside a table, if any
	// groups visits the groups from the first, and may be called again.
	groups func(visit func(group) error) error
}

type field struct {
	name    string
	content content
	isTime  bool // its integers count ticks of time
}

// content is what a column holds.
type content int

const (
	unreadable content = iota // such as structures and bytes
	words                     // with categories, booleans and dates
	integers
	reals
	vectors // lists of numbers
)

// A group is a run of a frame's rows. A null is NaN, or empty text.
type group interface {
	rows() int64
	// numbers visits a column of integers or reals in runs, or a column of vectors a row at a time.
	numbers(column int, visit func([]float64) error) error
	// texts visits a column of words, integers or reals.
	texts(column int, visit func(string) error) error
}

// An opener reads the metadata of one format. Its errors may be a library's own.
type opener func(*source) (*frame, error)

// openFrame opens a file, and blames it for any error.
func openFrame(src *source, open opener) (*frame, error) {
	f, err := open(src)
	if err != nil {
		return nil, damaged(src.name, err)
	}
	return f, checkShape(src.name, 0, len(f.fields))
}

// framed returns a format whose files open as frames.
func framed(what, magic string, open opener, extensions ...string) *format {
	return &format{
		what: what, extensions: extensions, magic: magic, columnar: true, seeks: true,
		flags: []string{"--id-column", "--drop", "--labels", "--use"},
		read: func(ctx context.Context, src *source, opts Options, emit emitFunc) (*Table, error) {
			f, err := openFrame(src, open)
			if err != nil {
				return nil, err
			}
			return f.read(ctx, opts, emit)
		},
		inspect: func(_ context.Context, src *source, opts Options) (*Contents, error) {
			f, err := openFrame(src, open)
			if err != nil {
				return nil, err
			}
			return f.inspect(opts)
		},
	}
}

// errEnough ends a visit early.
var errEnough = errors.New("enough")

// each visits the groups that have rows, with the number of rows above each, and returns the number in all.
func (f *frame) each(visit func(g group, above int64) error) (rows int64, err error) {
	err = f.groups(func(g group) error {
		if g.rows() < 0 {
			return fmt.Errorf("a group has %d rows", g.rows())
		}
		if err := checkShape(f.name, rows+min(g.rows(), math.MaxInt64-rows), 0); err != nil || g.rows() == 0 {
			return err
		}
		rows += g.rows()
		return visit(g, rows-g.rows())
	})
	if err != nil && !errors.Is(err, errEnough) {
		return rows, damaged(f.name, err)
	}
	return rows, nil
}

// cells visits a column's text, and holds it to its group's length.
func (f *frame) cells(g group, j int, visit func(string)) error {
	left := g.rows()
	err := g.texts(j, func(cell string) error {
		if left--; left < 0 {
			return f.checkFilled(j, left)
		}
		visit(cell)
		return nil
	})
	if err != nil {
		return err
	}
	return f.checkFilled(j, left)
}

// values visits a column's numbers, and holds them to be finite and to fill the group.
func (f *frame) values(g group, j int, above int64, visit func([]float64) error) error {
	row, end := above, above+g.rows()
	err := g.numbers(j, func(run []float64) error {
		step := int64(1)
		if f.fields[j].content == vectors {
			step = 0
		}
		for i, v := range run {
			if !element.IsFinite(v) {
				return f.notFinite(row+step*int64(i), j, v)
			}
		}
		if row += 1 + step*int64(len(run)-1); row > end {
			return f.checkFilled(j, end-row)
		}
		return visit(run)
	})
	if err != nil {
		return err
	}
	return f.checkFilled(j, end-row)
}

func (f *frame) checkFilled(j int, left int64) error {
	if left == 0 {
		return nil
	}
	return fmt.Errorf("column %s is not as long as the others", quote(f.fields[j].name))
}

func (f *frame) notFinite(row int64, j int, v float64) error {
	what, name := "is infinite", f.fields[j].name
	if math.IsNaN(v) {
		what = "is missing or NaN"
	}
	return invalid.Errorf("%s row %d (counting from 1), column %s: a value %s; fill it in, or leave the column out with --drop %s", f.name, row+1, quote(name), what, flagValue(name))
}

// spellReal writes a float of this many bits in its shortest form.
func spellReal(v float64, bits int) string {
	if math.IsNaN(v) {
		return ""
	}
	if v == math.Trunc(v) && math.Abs(v) < 1e15 {
		return strconv.FormatFloat(v, 'f', 0, 64)
	}
	return strconv.FormatFloat(v, 'g', -1, bits)
}

// spellBool writes what pandas would in a CSV.
func spellBool(v bool) string {
	if v {
		return "True"
	}
	return "False"
}

func spellTime(t time.Time) string { return t.UTC().Format("2006-01-02 15:04:05.999999999") }

// fromDecimal rounds as reading the number's digits would.
func fromDecimal(unscaled *big.Int, scale int32) float64 {
	v, _ := strconv.ParseFloat(fmt.Sprintf("%de%d", unscaled, -int64(scale)), 64) // too large is infinite
	return v
}
