// Package transpose gathers a sparse matrix's entries, given in any order, into rows.
//
// Entries are dealt by row into buckets that overflow to disk, and each bucket is then sorted in memory by
// counting. A bucket that is too large for that is dealt again. So time is linear in the entries and the rows,
// and memory stays under about 150 MB.
package transpose

import (
	"context"
	"math/bits"
	"slices"

	"github.com/sneq/sneq/internal/storage/spool"
)

type limits struct {
	fanBits    int // log2 of the number of buckets; with tagBits or more, any row within one fits its word
	blockBytes int // what a bucket holds before it overflows
	sorted     int // entries sorted at once
}

// A Sorter takes entries through Add, and then gives them back through Rows.
type Sorter struct {
	limits
	rows    int64
	shift   int // from a row to its bucket
	buckets []bucket
	disk    spool.Spool
}

// New returns a sorter for a matrix with this many rows, at most 2^32. It must be closed.
func New(rows int64) *Sorter { return newSorter(rows, limits{10, 32 << 10, 1 << 22}) }

func newSorter(rows int64, l limits) *Sorter {
	shift := max(0, bits.Len64(uint64(max(rows, 1)-1))-l.fanBits)
	return &Sorter{limits: l, rows: rows, shift: shift, buckets: make([]bucket, (rows+1<<shift-1)>>shift)}
}

// Close frees the sorter's disk.
func (s *Sorter) Close() error { return s.disk.Close() }

// Add takes an entry, whose row must be in range.
func (s *Sorter) Add(row, column uint32, value float64) error {
	b := &s.buckets[row>>s.shift]
	b.add(row&(1<<s.shift-1), column, value)
	if len(b.open) < s.blockBytes {
		return nil
	}
	return b.flush(&s.disk)
}

// Emit takes a row's entries. It may change the slices, which are reused.
type Emit func(columns []uint32, values []float64) error

// Rows emits every row in order, empty ones too. A row's entries come in the order of adding, except that a row of
// millions comes by column with its repeats summed.
func (s *Sorter) Rows(ctx context.Context, emit Emit) error {
	var w workspace
	for i := range s.buckets {
		if err := ctx.Err(); err != nil {
			return err
		}
		b, rows := &s.buckets[i], min(1<<s.shift, s.rows-int64(i)<<s.shift)
		var err error
		switch {
		case b.count <= int64(s.sorted):
			err = w.sort(b, &s.disk, int(rows), emit)
		case rows > 1:
			w = workspace{}
			err = s.dealAgain(ctx, b, rows, emit)
		default:
			err = sumRow(b, &s.disk, emit)
		}
		if err != nil {
			return err
		}
		*b = bucket{}
	}
	return nil
}

func (s *Sorter) dealAgain(ctx context.Context, b *bucket, rows int64, emit Emit) error {
	finer := newSorter(rows, s.limits)
	defer finer.Close()
	err := b.each(&s.disk, func(entries []entry) error {
		for _, e := range entries {
			if err := finer.Add(e.row, e.column, e.value); err != nil {
				return err
			}
		}
		return ctx.Err()
	})
	if err != nil {
		return err
	}
	return finer.Rows(ctx, emit)
}

func sumRow(b *bucket, disk *spool.Spool, emit Emit) error {
	var values []float64
	err := b.each(disk, func(entries []entry) error {
		for _, e := range entries {
			if short := int(e.column) + 1 - len(values); short > 0 {
				values = append(values, make([]float64, short)...)
			}
			values[e.column] += e.value
		}
		return nil
	})
	if err != nil {
		return err
	}
	columns := make([]uint32, len(values))
	for j := range columns {
		columns[j] = uint32(j)
	}
	return emit(columns, values)
}

// workspace is the memory of a counting sort, kept from one bucket to the next.
type workspace struct {
	raw     []byte
	entries []entry
	ends    []int32
	columns []uint32
	values  []float64
}

func resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

func (w *workspace) sort(b *bucket, disk *spool.Spool, rows int, emit Emit) error {
	n := int(b.count)
	w.entries, w.ends, w.columns, w.values = resize(w.entries, n)[:0], resize(w.ends, rows+1), resize(w.columns, n), resize(w.values, n)
	err := b.eachBlock(disk, &w.raw, func(raw []byte) error {
		w.entries = decode(w.entries, raw)
		return nil
	})
	if err != nil {
		return err
	}
	clear(w.ends)
	for _, e := range w.entries {
		w.ends[e.row+1]++
	}
	for i := range rows {
		w.ends[i+1] += w.ends[i]
	}
	// Placing its entries moves each row's start to its end.
	for _, e := range w.entries {
		at := w.ends[e.row]
		w.columns[at], w.values[at], w.ends[e.row] = e.column, e.value, at+1
	}
	var start int32
	for _, end := range w.ends[:rows] {
		if err := emit(w.columns[start:end:end], w.values[start:end:end]); err != nil {
			return err
		}
		start = end
	}
	return nil
}
