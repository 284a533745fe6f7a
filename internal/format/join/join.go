// Package join reads several inputs as one table, with the features that they all have.
package join

import (
	"bufio"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/sneq/sneq/internal/format"
	"github.com/sneq/sneq/internal/format/dataset"
	"github.com/sneq/sneq/internal/format/internal/element"
	"github.com/sneq/sneq/internal/format/internal/naming"
	"github.com/sneq/sneq/internal/format/internal/rowwise"
	"github.com/sneq/sneq/internal/format/load"
	"github.com/sneq/sneq/internal/numeric/matrix"
	"github.com/sneq/sneq/internal/numeric/survey"
	"github.com/sneq/sneq/internal/storage/spool"
)

// An Input is a File, or several that are read as one.
type Input interface {
	io.Closer
	Fingerprint(ctx context.Context) (string, error)
	Read(ctx context.Context, emit func(matrix.Row) error, progress func(done, total int64)) (*dataset.Table, error)
}

// join is several tables, read as one with the features that they all have.
type join struct {
	files     []*load.File
	sources   []string
	minShared float64
}

// Open opens one table as load.Open does, or joins several by feature name.
func Open(ctx context.Context, paths []string, stdin io.Reader, options dataset.Options) (Input, error) {
	if len(paths) == 1 {
		return load.Open(ctx, paths[0], stdin, options)
	}
	options.Like = cmp.Or(options.Like, "X")
	options.LabelColumns = slices.DeleteFunc(slices.Clone(options.LabelColumns), func(name string) bool {
		return strings.EqualFold(name, dataset.SourceLabel)
	})
	j := &join{sources: sourceNames(paths, options.Arguments...), minShared: *cmp.Or(options.MinShared, new(dataset.DefaultMinShared))}
	for _, path := range paths {
		f, err := load.Open(ctx, path, stdin, options)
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
	return load.Hash(facts)
}

// Read puts the rows aside in a temporary file, since the shared features are known only after the last input.
func (j *join) Read(ctx context.Context, emit func(matrix.Row) error, progress func(done, total int64)) (*dataset.Table, error) {
	var aside rowSpool
	defer aside.Close()
	tables, members, err := j.readEach(ctx, aside.add, progress)
	if err != nil {
		return nil, err
	}
	if members == nil {
		return joinTables(tables, j.sources, nil), nil
	}
	all := newUnion(members)
	places, shared := all.shared()
	if err := all.check(len(places), j.minShared); err != nil {
		return nil, err
	}
	joined := joinTables(tables, j.sources, shared.Names)
	joined.Aliases, joined.Unlike = shared.Aliases, all.unlike()
	for _, m := range members {
		joined.SingleCell, joined.Columnar = joined.SingleCell || m.SingleCell, joined.Columnar || m.Columnar
		if m.Droplets != nil && joined.Droplets == nil {
			joined.Droplets, m.Droplets.Input = m.Droplets, m.file
		}
	}
	joinKept(joined, tables)
	if leftOut := all.leftOut(); leftOut != nil {
		joined.Notef("%d features are not in every input and are left out: %s", len(leftOut), naming.QuoteList(leftOut, 5))
	}
	if err := format.CheckShape("the joined table", joined.Rows, joined.Columns); err != nil {
		return nil, err
	}
	rows := bufio.NewReaderSize(io.NewSectionReader(&aside, 0, aside.Size()), 1<<18)
	for _, m := range members {
		if err := replay(ctx, rows, m.Table, rowwise.Select(emit, all.columnsOf(m, places), m.Columns)); err != nil {
			return nil, err
		}
	}
	return joined, nil
}

// readEach returns every input's table, and those that have rows as members.
func (j *join) readEach(
	ctx context.Context, emit format.Emit, progress func(done, total int64),
) (tables []*dataset.Table, members []*member, err error) {
	var done, total int64
	for _, f := range j.files {
		total += f.Size()
	}
	for _, f := range j.files {
		sample := &survey.Sample{}
		add := func(row matrix.Row) error {
			sample.Add(row)
			return emit(row)
		}
		t, err := f.Read(ctx, add, func(more, _ int64) { progress(done+more, total) })
		if err != nil {
			return nil, nil, err
		}
		tables, done = append(tables, t), done+f.Size()
		if t.Rows == 0 {
			continue
		}
		m, err := newMember(t, f.Name(), sample)
		if err != nil {
			return nil, nil, err
		}
		members = append(members, m)
		if err := checkPreparedAlike(members); err != nil {
			return nil, nil, err
		}
	}
	return tables, members, nil
}

// joinKept numbers the rows that passed a filter as if the tables had been joined first.
func joinKept(t *dataset.Table, tables []*dataset.Table) {
	first := int64(0)
	for _, table := range tables {
		for _, row := range table.Kept {
			t.Kept = append(t.Kept, int32(first)+row)
		}
		t.FilteredOut += table.FilteredOut
		first += table.Rows + table.FilteredOut
	}
}

// A rowSpool holds each row as its count of values, the values, and their columns unless it is dense.
type rowSpool struct {
	spool.Spool
	raw []byte
}

func (s *rowSpool) add(row matrix.Row) error {
	s.raw = element.AppendFloat64s(binary.LittleEndian.AppendUint32(s.raw[:0], uint32(len(row.Values))), row.Values)
	if len(row.Values) < row.Width {
		for _, column := range row.Columns {
			s.raw = binary.LittleEndian.AppendUint32(s.raw, column)
		}
	}
	_, err := s.Write(s.raw)
	return err
}

// replay emits the next rows of a rowSpool, which are t's.
func replay(ctx context.Context, from io.Reader, t *dataset.Table, emit format.Emit) error {
	raw, values, columns := make([]byte, 12*t.Columns), make([]float64, t.Columns), make([]uint32, t.Columns)
	for range t.Rows {
		if _, err := io.ReadFull(from, raw[:4]); err != nil {
			return err
		}
		n := int(binary.LittleEndian.Uint32(raw))
		row := matrix.Row{Width: t.Columns, Columns: columns[:n%t.Columns], Values: values[:n]}
		if _, err := io.ReadFull(from, raw[:8*n+4*len(row.Columns)]); err != nil {
			return err
		}
		element.Float64.Decode(row.Values, raw)
		for e := range row.Columns {
			row.Columns[e] = binary.LittleEndian.Uint32(raw[8*n+4*e:])
		}
		if err := cmp.Or(ctx.Err(), emit(row)); err != nil {
			return err
		}
	}
	return nil
}
