package dataset

import (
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
	err    error // why it cannot be a feature
}

// readTransposed reads a file with a line for each feature, whose columns become the rows.
func readTransposed(ctx context.Context, r *rowReader, opts Options, t *Table, emit func([]float64) error) error {
	s := newSpill()
	defer s.Close()
	// A name that --drop found among the columns is not looked for among the lines.
	drop := slices.DeleteFunc(slices.Clone(opts.Drop), func(name string) bool { return matchName(r.names, name) != nil })
	names, held, err := spillLines(s, r, slices.Concat(drop, opts.LabelColumns))
	if err != nil {
		return err
	}

	roles := make([]role, len(names))
	for i, want := range slices.Concat(drop, opts.LabelColumns) {
		flag, role := "--labels", asLabel
		if i < len(drop) {
			flag, role = "--drop", dropped
		}
		found := matchName(names, want)
		if found == nil {
			return unknownName(r.file, flag, want, names)
		}
		for _, k := range found {
			roles[k] = role
		}
	}
	var features []int
	for k, name := range names {
		switch line := held[k]; {
		case roles[k] == dropped:
		case roles[k] == asLabel:
			t.Labels = append(t.Labels, NewLabel(name, line.cells))
		case line.isText:
			t.Labels = append(t.Labels, NewLabel(name, line.cells))
			t.notef("line %s holds text and is kept as a label", quote(name))
		case line.err != nil:
			return line.err
		default:
			features, t.Features = append(features, k), append(t.Features, name)
		}
	}
	if features == nil {
		return invalid.Errorf("%s has no line of numbers left to use; check --labels and --drop", r.file)
	}
	t.Rows, t.Columns = int64(len(r.features)), len(features)
	if !slices.Contains(r.roles, asID) {
		t.Features = nil
	}
	if r.hasHeader {
		for _, j := range r.features {
			t.IDs = append(t.IDs, r.names[j])
		}
		t.notef("ids are taken from the header")
	}
	return s.emitRows(ctx, element.Float64, len(r.features), features, emit)
}

// spillLines writes every line to s as float64, and holds those that have text or a flagged name.
func spillLines(s *spill, r *rowReader, flagged []string) (names []string, held map[int]heldLine, err error) {
	held = map[int]heldLine{}
	nameColumn := slices.Index(r.roles, asID)
	values := make([]float64, len(r.features))
	for i, name := range flagged {
		flagged[i] = tidyText(name)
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
		isFlagged := matchName(flagged, name) != nil
		if bad := r.parseRow(values, rec); bad != nil || isFlagged {
			line := heldLine{err: bad}
			for _, j := range r.features {
				line.cells = append(line.cells, tidyText(rec.cells[j]))
			}
			if line.isText = profileOf(line.cells).isText(); !line.isText && !isFlagged {
				return nil, nil, fmt.Errorf("%w; --drop %s leaves out the line", bad, flagValue(name))
			}
			held[len(names)] = line
		}
		names = append(names, name)
		if err := s.writeValues(values); err != nil {
			return nil, nil, err
		}
	}
}
