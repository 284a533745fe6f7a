package dataset

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/sneq/sneq/internal/element"
	"github.com/sneq/sneq/internal/invalid"
	"github.com/sneq/sneq/internal/matrix"
	"github.com/sneq/sneq/internal/spool"
)

// sourceLabel names the label that says which input a row is from.
const sourceLabel = "source"

// An Input is a File, or several that are read as one.
type Input interface {
	io.Closer
	Fingerprint(ctx context.Context) (string, error)
	Read(ctx context.Context, emit func(matrix.Row) error, progress func(done, total int64)) (*Table, error)
}

// join is several tables, read as one with the features that they all have.
type join struct {
	files   []*File
	sources []string
}

// OpenAll opens one table as Open does, or joins several by feature name.
func OpenAll(ctx context.Context, paths []string, stdin io.Reader, options Options) (Input, error) {
	if len(paths) == 1 {
		return Open(ctx, paths[0], stdin, options)
	}
	options.Like = cmp.Or(options.Like, "X")
	options.LabelColumns = slices.DeleteFunc(slices.Clone(options.LabelColumns), func(name string) bool { return strings.EqualFold(name, sourceLabel) })
	j := &join{sources: sourceNames(paths)}
	for _, path := range paths {
		f, err := Open(ctx, path, stdin, options)
		if err != nil {
			return nil, errors.Join(err, j.Close())
		}
		j.files = append(j.files, f)
	}
	return j, nil
}

func (j *join) Close() (err error) {
	for _, f := range j.files {
		err = errors.Join(err, f.Close())
	}
	return err
}

// Fingerprint also covers the inputs' names, which become a label.
func (j *join) Fingerprint(ctx context.Context) (string, error) {
	facts := []any{j.sources}
	for _, f := range j.files {
		fingerprint, err := f.Fingerprint(ctx)
		if err != nil {
			return "", err
		}
		facts = append(facts, fingerprint)
	}
	return hashOf(facts)
}

// Read puts the rows aside in a temporary file, since the shared features are known only after the last input.
func (j *join) Read(ctx context.Context, emit func(matrix.Row) error, progress func(done, total int64)) (*Table, error) {
	var (
		aside       rowSpool
		tables      []*Table
		shared      []string
		done, total int64
		// A single-cell input that has fractions, and one that has none.
		normalised, raw string
	)
	defer aside.Close()
	for _, f := range j.files {
		total += f.size()
	}
	for _, f := range j.files {
		aside.fractions = false
		t, err := f.Read(ctx, aside.add, func(more, _ int64) { progress(done+more, total) })
		if err != nil {
			return nil, err
		}
		if t.Rows > 0 {
			if shared, err = narrow(shared, t, f.parts[0].name); err != nil {
				return nil, err
			}
		}
		switch {
		case t.Rows == 0 || !t.SingleCell:
		case aside.fractions:
			normalised = f.parts[0].name
		default:
			raw = f.parts[0].name
		}
		if normalised != "" && raw != "" {
			return nil, invalid.Errorf("%s has raw counts and %s does not, so joined they would fall apart by file; "+
				"give all as raw counts, which --use may find in an .h5ad file's raw or layers, or prepare all alike", raw, normalised)
		}
		tables, done = append(tables, t), done+f.size()
	}
	joined := joinTables(tables, j.sources, shared)
	if err := checkShape("the joined table", joined.Rows, joined.Columns); err != nil {
		return nil, err
	}
	rows := bufio.NewReaderSize(io.NewSectionReader(&aside, 0, aside.Size()), 1<<18)
	for _, t := range tables {
		if t.Rows == 0 {
			continue
		}
		places, keep := placesOf(t.Features), make([]int, len(shared))
		for i, name := range shared {
			keep[i] = places[name]
		}
		if err := replay(ctx, rows, t, emitFunc(emit).selecting(keep, t.Columns)); err != nil {
			return nil, err
		}
	}
	return joined, nil
}

func placesOf(names []string) map[string]int {
	places := make(map[string]int, len(names))
	for place, name := range names {
		places[name] = place
	}
	return places
}

// narrow returns the shared features that t has too, or all of t's if it is the first. Repeats pair up in order.
func narrow(shared []string, t *Table, file string) ([]string, error) {
	if t.Features == nil {
		return nil, invalid.Errorf("%s has no feature names, and inputs are joined by name; give it a header, pick a matrix that has names with --use, or stack the arrays in one file", file)
	}
	if makeUnique(t.Features); shared == nil {
		return slices.Clone(t.Features), nil
	}
	places, others := placesOf(t.Features), quoteList(shared, 3)
	shared = slices.DeleteFunc(shared, func(name string) bool {
		_, ok := places[name]
		return !ok
	})
	if len(shared) == 0 {
		return nil, invalid.Errorf("%s has no feature in common with the inputs before it: it has %s, and they have %s; name the features alike in all", file, quoteList(t.Features, 3), others)
	}
	return shared, nil
}

// A rowSpool holds each row as its count of values, the values, and their columns unless it is dense.
type rowSpool struct {
	spool.Spool
	raw []byte
	// fractions is set by a value that is not whole.
	fractions bool
}

func (s *rowSpool) add(row matrix.Row) error {
	s.fractions = s.fractions || slices.ContainsFunc(row.Values, func(v float64) bool { return v != math.Trunc(v) })
	s.raw = appendValues(le.AppendUint32(s.raw[:0], uint32(len(row.Values))), row.Values)
	if len(row.Values) < row.Width {
		for _, column := range row.Columns {
			s.raw = le.AppendUint32(s.raw, column)
		}
	}
	_, err := s.Write(s.raw)
	return err
}

// replay emits the next rows of a rowSpool, which are t's.
func replay(ctx context.Context, from io.Reader, t *Table, emit emitFunc) error {
	raw, values, columns := make([]byte, 12*t.Columns), make([]float64, t.Columns), make([]uint32, t.Columns)
	for range t.Rows {
		if _, err := io.ReadFull(from, raw[:4]); err != nil {
			return err
		}
		n := int(le.Uint32(raw))
		row := matrix.Row{Width: t.Columns, Columns: columns[:n%t.Columns], Values: values[:n]}
		if _, err := io.ReadFull(from, raw[:8*n+4*len(row.Columns)]); err != nil {
			return err
		}
		element.Float64.Decode(row.Values, raw)
		for e := range row.Columns {
			row.Columns[e] = le.Uint32(raw[8*n+4*e:])
		}
		if err := cmp.Or(ctx.Err(), emit(row)); err != nil {
			return err
		}
	}
	return nil
}
