package mtx

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/sneq/sneq/internal/format"
	"github.com/sneq/sneq/internal/format/internal/textscan"
	"github.com/sneq/sneq/internal/format/internal/transpose"
	"github.com/sneq/sneq/internal/invalid"
)

// emitRows reads the entries. Their order is known only at the end, so even sorted ones are gathered first.
func (m *mtxFile) emitRows(ctx context.Context, transposed bool, emit format.Emit) error {
	s := m.oriented(transposed)
	if err := s.CheckSparse(m.count); err != nil {
		return err
	}
	return s.Gather(ctx, emit, func(entries *transpose.Sorter) error {
		return m.scan(func(e mtxEntry) error {
			row, column := uint32(e.row-1), uint32(e.column-1)
			if transposed {
				row, column = column, row
			}
			if m.mirror != 0 && row != column {
				if err := entries.Add(column, row, m.mirror*e.value); err != nil {
					return err
				}
			}
			return entries.Add(row, column, e.value)
		})
	})
}

// An mtxEntry has a place that counts from 1.
type mtxEntry struct {
	row, column int64
	value       float64
}

func (m *mtxFile) scan(visit func(mtxEntry) error) error {
	ahead, stop := format.ReadAhead(m.text)
	defer stop()
	m.text = bufio.NewReaderSize(ahead, mtxLineBytes)
	last := mtxEntry{row: m.Rows} // so that a dense matrix starts a column
	for done := int64(0); ; {
		line, err := m.nextLine()
		if errors.Is(err, io.EOF) {
			if done < m.count {
				return invalid.Errorf("%s is cut short: its header promises %d entries, and it has %d; copy or export the file again",
					m.Name, m.count, done)
			}
			return nil
		} else if err != nil {
			return err
		}
		e, ok := plainEntry(line)
		if !ok || m.dense || m.pattern {
			words := mtxWords(line)
			if len(words) == 0 || words[0][0] == '%' {
				continue
			}
			e, err = m.parseEntry(line, words, last)
			if err != nil {
				return err
			}
		}
		done++
		if done > m.count {
			return invalid.Errorf("%s line %d: the header promises %d entries, and there are more; "+
				"correct the header, or export the file again", m.Name, m.line, m.count)
		}
		if e.row < 1 || e.row > m.Rows || e.column < 1 || e.column > m.Columns {
			return m.badLine(line, fmt.Sprintf("within rows 1 to %d and columns 1 to %d", m.Rows, m.Columns))
		}
		if err := visit(e); err != nil {
			return err
		}
		last = e
	}
}

// plainEntry reads, without allocating, a whole line of the usual form: two indices and a value, one space apart.
func plainEntry(line []byte) (e mtxEntry, ok bool) {
	var at int
	digits := func(end byte) (n int64, ok bool) {
		start := at
		for ; at < len(line) && line[at]-'0' <= 9; at++ {
			n = 10*n + int64(line[at]-'0')
		}
		at++
		return n, at-1 > start && at-start <= 16 && at <= len(line) && line[at-1] == end
	}
	e.row, ok = digits(' ')
	if !ok {
		return e, false
	}
	e.column, ok = digits(' ')
	if !ok || line[len(line)-1] != '\n' {
		return e, false
	}
	value := line[at : len(line)-1]
	if count, ok := digits('\n'); ok {
		e.value = float64(count)
		return e, true
	}
	e.value, ok = (textscan.Notation{}).ParsePlain(string(value))
	return e, ok
}

// parseEntry reads any other line. A dense matrix's value has the place after the last.
func (m *mtxFile) parseEntry(line []byte, words []string, last mtxEntry) (e mtxEntry, err error) {
	want, count := "a row, a column and a finite number", 3
	if m.dense {
		want, count = "a finite number", 1
	} else if m.pattern {
		want, count = "a row and a column", 2
	}
	ok := len(words) == count
	e.value = 1
	if ok && !m.pattern {
		e.value, ok = (textscan.Notation{}).Parse(words[count-1])
	}
	if ok && !m.dense {
		e.row, ok = wholeNumber(words[0], 1<<53)
		if ok {
			e.column, ok = wholeNumber(words[1], 1<<53)
		}
	}
	if !ok {
		return e, m.badLine(line, want)
	}
	if !m.dense {
		return e, nil
	}
	e.row, e.column = last.row+1, last.column
	if e.row > m.Rows {
		e.column++
		e.row = map[float64]int64{0: 1, 1: e.column, -1: e.column + 1}[m.mirror]
	}
	return e, nil
}
