package ingest

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"math"

	"golang.org/x/sync/errgroup"

	"github.com/sneq/sneq/internal/numeric/matrix"
	"github.com/sneq/sneq/internal/numeric/pca"
	"github.com/sneq/sneq/internal/storage/shard"
	"github.com/sneq/sneq/internal/storage/store"
	"github.com/sneq/sneq/internal/task"
)

// BlockValues is about the most values that an ingested block stores.
const BlockValues = 1 << 20

// A blockWriter cuts a stream of rows into shards. Their form and size follow from the first rows'
// values, and not from how the input held them.
type blockWriter struct {
	ctx      context.Context
	writers  *errgroup.Group
	store    store.Store
	blocking task.Blocking
	out      task.Table
	block    matrix.Rows
	written  []*writtenBlock
}

type writtenBlock struct {
	hash  [sha256.Size]byte
	bytes int
	valueFacts
}

// valueFacts are what the options are checked against.
type valueFacts struct {
	// Min and Max count the zeros of sparse rows. MinAt and MaxAt are a row and column that have them, unless they are 0.
	Min       float64 `json:"min"`
	Max       float64 `json:"max"`
	MinAt     [2]int  `json:"min_at"`
	MaxAt     [2]int  `json:"max_at"`
	First     float64 `json:"first"`
	NonZero   int64   `json:"non_zero"`
	Fractions bool    `json:"fractions"`
}

func newBlockWriter(ctx context.Context, to store.Store, blocking task.Blocking, out task.Table, threads int) *blockWriter {
	w := &blockWriter{store: to, blocking: blocking, out: task.Table{Prefix: out.Prefix}}
	w.writers, w.ctx = errgroup.WithContext(ctx)
	w.writers.SetLimit(threads)
	return w
}

func (w *blockWriter) add(row matrix.Row) error {
	if w.block.Width == 0 {
		w.block = matrix.New(row.Width, true)
	}
	w.block.Append(row)
	w.out.Rows++
	switch {
	case w.block.Len() == w.out.BlockRows:
		w.flush()
	case w.out.BlockRows == 0 && (w.block.Len() == w.blocking.BlockRows(0) || len(w.block.Values) >= BlockValues):
		w.settle()
	}
	return w.ctx.Err()
}

// settle chooses the form and the block size, and then takes the rows so far again.
func (w *blockWriter) settle() {
	first := w.block
	perRow := len(first.Values) / first.Len()
	sparse := first.Width > pca.GramWidth && 4*perRow < first.Width
	if !sparse {
		perRow = first.Width
	}
	// A power of two divides every block size.
	for w.out.BlockRows = w.blocking.BlockRows(0); w.out.BlockRows > 1 && w.out.BlockRows*perRow > BlockValues; {
		w.out.BlockRows /= 2
	}
	w.block, w.out.Rows = matrix.New(first.Width, sparse), 0
	for i := range first.Len() {
		_ = w.add(first.Row(i)) // a cancellation is seen again by the caller
	}
}

func (w *blockWriter) flush() {
	full, block, done := w.block, len(w.written), &writtenBlock{}
	name, first := w.out.Object(block), w.out.First(block)
	w.block, w.written = matrix.New(full.Width, full.Sparse()), append(w.written, done)
	w.block.Columns, w.block.Values = make([]uint32, 0, len(full.Columns)*9/8), make([]float64, 0, len(full.Values)+len(full.Columns)/8)
	w.writers.Go(func() error {
		data, err := shard.Encode(shard.OfRows(full))
		if err != nil {
			return err
		}
		*done = writtenBlock{sha256.Sum256(data), len(data), factsOf(full, first)}
		return w.store.Put(w.ctx, name, data)
	})
}

// close waits for the writes, having begun the last if the stream is whole.
func (w *blockWriter) close(whole bool) error {
	if whole && w.out.Rows > 0 {
		if w.out.BlockRows == 0 {
			w.settle()
		}
		if w.block.Len() > 0 {
			w.flush()
		}
	}
	return w.writers.Wait()
}

// total returns the hash of the values, their facts and their size in the store.
func (w *blockWriter) total() (hash string, facts valueFacts, bytes int64) {
	all := sha256.New()
	all.Write(fmt.Appendln(nil, w.out.Rows, w.block.Width))
	for i, b := range w.written {
		all.Write(b.hash[:])
		bytes += int64(b.bytes)
		if i == 0 {
			facts = b.valueFacts
			continue
		}
		if b.Min < facts.Min {
			facts.Min, facts.MinAt = b.Min, b.MinAt
		}
		if b.Max > facts.Max {
			facts.Max, facts.MaxAt = b.Max, b.MaxAt
		}
		facts.NonZero, facts.Fractions = facts.NonZero+b.NonZero, facts.Fractions || b.Fractions
	}
	return hex.EncodeToString(all.Sum(nil)[:16]), facts, bytes
}

// factsOf returns the facts of some rows, the first of which has the given number.
func factsOf(rows matrix.Rows, first int) valueFacts {
	f := valueFacts{Min: math.MaxFloat64, Max: -math.MaxFloat64, First: rows.Slice(0, 1).As(false).Values[0]}
	for i := range rows.Len() {
		for column, v := range rows.Row(i).NonZero() {
			if v < f.Min {
				f.Min, f.MinAt = v, [2]int{first + i, column}
			}
			if v > f.Max {
				f.Max, f.MaxAt = v, [2]int{first + i, column}
			}
			f.NonZero, f.Fractions = f.NonZero+1, f.Fractions || v != math.Trunc(v)
		}
	}
	if f.NonZero < int64(rows.Len())*int64(rows.Width) {
		f.Min, f.Max = min(f.Min, 0), max(f.Max, 0)
	}
	return f
}
