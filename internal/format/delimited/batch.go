package delimited

import (
	"context"
	"errors"
	"io"
	"runtime"
	"sync"

	"github.com/sneq/sneq/internal/format/internal/textscan"
)

// A batch closes at either bound.
const (
	batchCells = 1 << 14
	batchBytes = 1 << 20
)

// batch is a run of records, and their numbers once parsed is done.
type batch struct {
	records []textscan.Record
	cells   []string // backs the records
	values  []float64
	err     error // what came after the records: io.EOF, or a failure
	parsed  sync.WaitGroup
}

// parseRows calls visit for each row in order, until the end or an error. Splitting and
// visiting stay on the caller's goroutine, while other goroutines convert the numbers.
func parseRows(ctx context.Context, r *rowReader, visit func(textscan.Record, []float64) error) error {
	ring := make([]batch, min(runtime.GOMAXPROCS(0), 8)+1)
	defer func() {
		for i := range ring {
			ring[i].parsed.Wait()
		}
	}()
	width, more := len(r.Features), true
	for turn := 0; ; turn++ {
		b := &ring[turn%len(ring)]
		b.parsed.Wait()
		if err := ctx.Err(); err != nil {
			return err
		}
		for i, rec := range b.records {
			if err := visit(rec, b.values[i*width:(i+1)*width:(i+1)*width]); err != nil {
				return err
			}
		}
		if errors.Is(b.err, io.EOF) {
			return nil
		} else if b.err != nil {
			return b.err
		}
		b.records = b.records[:0]
		if more {
			b.fill(r)
			more = b.err == nil
			b.parsed.Go(func() { b.parse(r.layout) })
		}
	}
}

func (b *batch) fill(r *rowReader) {
	b.cells = b.cells[:0]
	start := r.records.CSV.InputOffset()
	for len(b.cells) < batchCells && r.records.CSV.InputOffset()-start < batchBytes {
		var rec textscan.Record
		rec, b.err = r.next()
		if b.err != nil {
			return
		}
		b.cells = append(b.cells, rec.Cells...)
		b.records = append(b.records, textscan.Record{Line: rec.Line, Cells: b.cells[len(b.cells)-len(rec.Cells):]})
	}
}

// parse ends the batch at its first bad record, so errors come in the file's order.
func (b *batch) parse(l *layout) {
	width := len(l.Features)
	// A record too short for its features is refused before it needs room.
	if len(b.values) < len(b.cells)+width {
		b.values = make([]float64, len(b.cells)+width)
	}
	for i, rec := range b.records {
		if err := l.parseRow(b.values[i*width:(i+1)*width], rec); err != nil {
			b.records, b.err = b.records[:i], err
			return
		}
	}
}
