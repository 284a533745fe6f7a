package dataset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/sneq/sneq/internal/element"
	"github.com/sneq/sneq/internal/invalid"
)

// heldLine is a line of a transposed file that may not be a feature. A flag's name matches exactly
// before it matches ignoring case, so what it means is known only once every name has been read.
type heldLine struct {
	cells  []string
	isText bool
	meant  meaning
	err    error // why it cannot be a feature
}

// readTransposed reads a file with a line for each feature, whose columns become the rows.
func readTransposed(ctx context.Context, r *rowReader, opts Options, t *Table, emit func([]float64) error) error {
	s := newSpill()
	defer s.Close()
	// A name that --drop found among the columns is not looked for among the lines.
	opts.Drop = slices.DeleteFunc(slices.Clone(opts.Drop), indexNames(r.names).hasNames)
	names, held, err := spillLines(s, r, opts)
	if err != nil {
		return err
	}
	features, err := sortLines(t, r.file, names, held, opts)
	if err != nil {
		return err
	}
	if features == nil {
		return invalid.Errorf("%s has no line of numbers left to use; check --labels, --keep and --drop", r.file)
	}
	t.Rows, t.Columns = int64(len(r.features)), len(features)
	if slices.Contains(r.roles, asID) {
		t.Features = subset(names, features)
	}
	if r.hasHeader {
		t.IDs = subset(r.names, r.features)
		t.notef("ids are taken from the header")
	}
	return s.emitRows(ctx, element.Float64, len(r.features), features, emit)
}

// sortLines gives t the lines that are labels, and returns those that are features.
func sortLines(t *Table, file string, names []string, held map[int]heldLine, opts Options) (features []int, err error) {
	index := indexNames(names)
	drop, dropErr := index.mark(file, "--drop", opts.Drop)
	keep, keepErr := index.mark(file, "--keep", opts.Keep)
	if err := cmp.Or(dropErr, keepErr); err != nil {
		return nil, err
	}
	asked := make([]bool, len(names))
	for _, want := range opts.LabelColumns {
		found := matchName(names, want)
		if found == nil {
			return nil, unknownName(file, "--labels", want, names)
		}
		for _, k := range found {
			asked[k] = true
		}
	}
	var known []Label
	for k, name := range names {
		switch line := held[k]; {
		case asked[k]:
			t.Labels = append(t.Labels, NewLabel(name, line.cells))
			if !line.isText {
				t.notef("line %s holds numbers, but --labels makes it a label, so it is not among the features", quote(name))
			}
		case drop[k]:
		case line.isText:
			t.Labels = append(t.Labels, NewLabel(name, line.cells))
			t.notef("line %s holds text and is kept as a label", quote(name))
		case line.meant != unknownMeaning && !keep[k]:
			label := NewLabel(name, line.cells)
			label.Numeric = line.meant.isAmount()
			known = append(known, label)
			t.notef("line %s is named like %s and is kept as a label; --keep '*' makes it a feature", quote(name), line.meant)
		case len(opts.Keep) > 0 && !keep[k]:
		case line.err != nil:
			return nil, line.err
		default:
			features = append(features, k)
		}
	}
	t.Labels = append(t.Labels, known...)
	noteChoice(t, len(features), len(names)-len(t.Labels))
	return features, nil
}

// spillLines writes every line to s as float64, and holds those that may be no features.
func spillLines(s *spill, r *rowReader, opts Options) (names []string, held map[int]heldLine, err error) {
	held = map[int]heldLine{}
	nameColumn := slices.Index(r.roles, asID)
	values := make([]float64, len(r.features))
	var labels []string
	for _, name := range opts.LabelColumns {
		labels = append(labels, tidyText(name))
	}
	for {
		rec, err := r.next()
		if errors.Is(err, io.EOF) {
			return names, held, nil
		}
		if err == nil {
			err = errors.Join(r.checkCells(rec), checkShape(r.file, 0, len(names)+1))
		}
		if err != nil {
			return nil, nil, err
		}
		name := fmt.Sprintf("row%d", len(names)+1)
		if nameColumn >= 0 {
			name = strings.Clone(tidyText(rec.cells[nameColumn]))
		}
		line := heldLine{meant: meaningOf(name), err: r.parseRow(values, rec)}
		isLabel := line.meant != unknownMeaning || matchName(labels, name) != nil
		if line.err != nil || isLabel {
			line.hold(r, rec, name, isLabel)
			held[len(names)] = line
		}
		if line.err != nil && line.cells == nil && len(opts.Drop)+len(opts.Keep) == 0 {
			return nil, nil, line.err
		}
		names = append(names, name)
		if err := s.writeValues(values); err != nil {
			return nil, nil, err
		}
	}
}

// hold keeps a line's cells if it may become a label.
func (l *heldLine) hold(r *rowReader, rec record, name string, isLabel bool) {
	for _, j := range r.features {
		l.cells = append(l.cells, tidyText(rec.cells[j]))
	}
	l.isText = profileOf(l.cells).isText()
	if !l.isText && !isLabel {
		l.cells = nil
	}
	if l.err != nil {
		l.err = fmt.Errorf("%w; --drop %s leaves out the line", l.err, flagValue(name))
	}
}
