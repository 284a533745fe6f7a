package dataset

import (
	"context"
	"errors"
	"strconv"
	"strings"

	"github.com/sneq/sneq/internal/element"
	"github.com/sneq/sneq/internal/escape"
	"github.com/sneq/sneq/internal/invalid"
)

// read takes each group a column at a time, which is the file's own order, and makes rows of it through a spill.
func (f *frame) read(ctx context.Context, opts Options, emit emitFunc) (*Table, error) {
	t := &Table{}
	p, err := f.plan(opts, t)
	if err != nil {
		return nil, err
	}
	p.dropTimes(f, opts.Use, t)
	vector, err := p.chooseVector(opts.Use, t)
	if err != nil {
		return nil, err
	}
	if vector >= 0 && len(opts.Keep) > 0 {
		return nil, invalid.Errorf("%s has its features as vectors in column %s, which have no names for --keep to go by; leave the flag out",
			f.name, quote(p.names[vector]))
	}
	p.features = p.columnsWith(asFeature)
	if p.features == nil && vector < 0 {
		return nil, invalid.Errorf("%s has no column of numbers to use among %s; check the columns' types and those that flags set aside, "+
			"or name the features with --keep", f.name, quoteList(p.names, 10))
	}
	text := f.plannedText(p, p.describe(t))
	s := newSpill()
	defer s.Close()
	t.Rows, err = f.each(func(g group, above int64) error {
		if err := text.add(g); err != nil {
			return err
		}
		if vector >= 0 {
			return f.emitVectors(g, vector, above, t, emit)
		}
		s.Reset()
		for _, j := range p.features {
			if err := f.values(g, j, above, func(run []float64) error { return f.fail(s.writeValues(run)) }); err != nil {
				return err
			}
		}
		return f.fail(s.emitRows(ctx, element.Float64, int(g.rows()), firstIndices(t.Columns), emit.dense))
	})
	if err != nil {
		return nil, err
	}
	t.IDs, t.Labels = text.ids, text.finish()
	if p.counting != nil && t.IDs == nil {
		t.IDName = p.counting.Name
		for i := range t.Rows {
			t.IDs = append(t.IDs, strconv.FormatInt(p.counting.Start+i*p.counting.Step, 10))
		}
		t.notef("ids are taken from pandas' index")
	}
	return t, nil
}

func (f *frame) emitVectors(g group, j int, row int64, t *Table, emit emitFunc) error {
	return f.values(g, j, row, func(values []float64) error {
		if row++; row == 1 {
			t.Columns = len(values)
		}
		if len(values) != t.Columns || len(values) == 0 {
			return invalid.Errorf("%s row %d (counting from 1), column %s: the vector has %d values, and the first has %d; give every row as many, and at least one", f.name, row, quote(f.fields[j].name), len(values), t.Columns)
		}
		if err := checkShape(f.name, row, len(values)); err != nil {
			return err
		}
		return emit.dense(values)
	})
}

// textColumns gathers a frame's ids and labels.
type textColumns struct {
	*frame
	idColumn     int // or -1
	labelColumns []int
	ids          []string
	labels       []*labelBuilder
}

func (f *frame) newTextColumns(idColumn int, labelColumns []int, names []string) *textColumns {
	c := &textColumns{frame: f, idColumn: idColumn, labelColumns: labelColumns}
	for _, j := range labelColumns {
		b := newLabelBuilder(names[j])
		b.Numeric = f.fields[j].content == reals
		c.labels = append(c.labels, b)
	}
	return c
}

// plannedText lets a column's name say whether its numbers are amounts or categories.
func (f *frame) plannedText(p *framePlan, idColumn int) *textColumns {
	c := f.newTextColumns(idColumn, p.labelColumns(), p.names)
	for i, j := range c.labelColumns {
		if p.roles[j] == asMeasure || p.roles[j] == asCategory {
			c.labels[i].Numeric = p.roles[j] == asMeasure
		}
	}
	return c
}

func (c *textColumns) add(g group) error {
	if c.idColumn >= 0 {
		if err := c.cells(g, c.idColumn, func(id string) { c.ids = append(c.ids, strings.Clone(escape.String(id))) }); err != nil {
			return err
		}
	}
	for i, j := range c.labelColumns {
		if err := c.cells(g, j, func(value string) { c.labels[i].add(tidyText(value)) }); err != nil {
			return err
		}
	}
	return nil
}

func (c *textColumns) finish() (labels []Label) {
	for _, b := range c.labels {
		labels = append(labels, b.Label)
	}
	return labels
}

func (f *frame) inspect(opts Options) (*Contents, error) {
	t := &Table{}
	p, err := f.plan(opts, t)
	if err != nil {
		return nil, err
	}
	p.dropTimes(f, opts.Use, t)
	c, lists := &Contents{Notes: t.Notes}, p.columnsWith(asVector)
	if n := len(p.columnsWith(asFeature)); n > 0 {
		c.Matrices = []Matrix{{Columns: int64(n), Layout: "dense", Default: lists == nil}}
	}
	widths := make([]int64, len(lists))
	text := f.plannedText(p, -1)
	rows, err := f.each(func(g group, above int64) error {
		for i := 0; i < len(lists) && above == 0; i++ {
			err := g.numbers(lists[i], func(first []float64) error {
				widths[i] = int64(len(first))
				return errEnough
			})
			if err != nil && !errors.Is(err, errEnough) {
				return err
			}
		}
		return text.add(g)
	})
	for i, j := range lists {
		c.Matrices = append(c.Matrices, Matrix{Name: p.names[j], Columns: widths[i], Layout: "dense", Default: len(lists) == 1})
	}
	for i := range c.Matrices {
		c.Matrices[i].Rows = rows
	}
	c.Labels = describeLabels(text.finish())
	return c, err
}
