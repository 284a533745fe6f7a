package dataset

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode"

	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"

	"github.com/sneq/sneq/internal/escape"
	"github.com/sneq/sneq/internal/invalid"
)

// decodeText returns the input as UTF-8 with "\n" for every kind of line end. Other bytes are escaped.
func decodeText(r io.Reader) io.Reader {
	return transform.NewReader(decodeNumbers(r), escape.Transformer{})
}

// decodeNumbers is decodeText for a file of only numbers, whose bytes need no check.
func decodeNumbers(r io.Reader) io.Reader {
	return &newlineReader{r: transform.NewReader(r, textunicode.BOMOverride(transform.Nop))}
}

// newlineReader rewrites CRLF and CR as LF, since encoding/csv does not end a line at a lone CR.
type newlineReader struct {
	r       io.Reader
	afterCR bool
}

func (l *newlineReader) Read(p []byte) (int, error) {
	n, err := l.r.Read(p)
	out := p[:0]
	for rest := p[:n]; len(rest) > 0; {
		if l.afterCR && rest[0] == '\n' {
			rest = rest[1:]
		}
		var line []byte
		line, rest, l.afterCR = bytes.Cut(rest, []byte{'\r'})
		out = append(out, line...)
		if l.afterCR {
			out = append(out, '\n')
		}
	}
	return len(out), err
}

var errLongLine = errors.New("line too long")

// lineGuard fails once a line has passed the limits, before a parser can buffer more of it.
type lineGuard struct {
	r            io.Reader
	delimiter    []byte // nil when cells are not counted
	bytes, cells int
}

func (g *lineGuard) Read(p []byte) (int, error) {
	if g.bytes > maxLineBytes || g.cells > maxLineCells {
		return 0, errLongLine
	}
	n, err := g.r.Read(p)
	g.bytes += n
	if g.delimiter != nil {
		g.cells += bytes.Count(p[:n], g.delimiter)
	}
	return n, err
}

func (g *lineGuard) nextLine() { g.bytes, g.cells = 0, 0 }

func longLine(name string, line int) error {
	return invalid.Errorf("%s line %d is longer than the limit of %d MiB or %d cells; close any open quote, or save the table as .npy", name, line, maxLineBytes>>20, maxLineCells)
}

// record is one row of delimited text.
type record struct {
	line  int // where it starts, from 1
	cells []string
}

// cell returns the cell without its padding, or "" past the record's end.
func (r record) cell(j int) string {
	if j >= len(r.cells) {
		return ""
	}
	return trimCell(r.cells[j])
}

// filled is the number of cells up to the last that is not empty.
func (r record) filled() int {
	n := len(r.cells)
	for n > 0 && r.cell(n-1) == "" {
		n--
	}
	return n
}

func (r record) nonEmpty() []string {
	return slices.DeleteFunc(slices.Clone(r.cells), func(c string) bool { return trimCell(c) == "" })
}

// recordReader reads the records that are not blank.
type recordReader struct {
	name      string
	csv       *csv.Reader
	guard     *lineGuard
	linesOver int // the lines above the reader's start
	line      int // of the last record
	blanks    int // the records skipped for having only empty cells
}

func newRecordReader(name string, r io.Reader, delimiter rune, linesOver int) *recordReader {
	guard := &lineGuard{r: r}
	if delimiter != ' ' {
		guard.delimiter = []byte{byte(delimiter)}
	}
	c := csv.NewReader(guard)
	c.Comma = delimiter
	c.FieldsPerRecord = -1
	// Trimming joins a run of spaces into one delimiter; between tabs it would eat empty cells.
	c.TrimLeadingSpace = delimiter != '\t'
	return &recordReader{name: name, csv: c, guard: guard, linesOver: linesOver, line: linesOver}
}

// next returns io.EOF at the end. After a quoting error it can go on with the next line.
func (r *recordReader) next() (record, error) {
	for {
		r.guard.nextLine()
		cells, err := r.csv.Read()
		if bad, ok := errors.AsType[*csv.ParseError](err); ok {
			r.line = r.linesOver + bad.StartLine
			return record{line: r.line}, invalid.Errorf(`%s line %d has a quote that is stray or never closed; put the whole cell in quotes, and write a quote inside it as ""`, r.name, r.line)
		}
		if errors.Is(err, errLongLine) {
			return record{}, longLine(r.name, r.line+1)
		}
		if err != nil {
			return record{}, err
		}
		line, _ := r.csv.FieldPos(0)
		r.line = r.linesOver + line
		if rec := (record{r.line, cells}); rec.filled() > 0 {
			return rec, nil
		}
		r.blanks++
	}
}

func trimCell(cell string) string {
	return strings.TrimFunc(cell, func(r rune) bool { return unicode.IsSpace(r) || r == 0 })
}

// tidyText gives one spelling to names and labels that look the same.
func tidyText(cell string) string {
	return norm.NFC.String(strings.ReplaceAll(trimCell(escape.String(cell)), "\u00a0", " "))
}
