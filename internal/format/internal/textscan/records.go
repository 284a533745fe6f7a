// Package textscan splits text into records, and tells what their cells hold.
package textscan

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"

	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/sneq/sneq/internal/format"
	"github.com/sneq/sneq/internal/format/internal/escape"
	"github.com/sneq/sneq/internal/format/internal/naming"
	"github.com/sneq/sneq/internal/invalid"
)

// Decode returns the input as UTF-8 with "\n" for every kind of line end. Other bytes are escaped.
func Decode(r io.Reader) io.Reader {
	return transform.NewReader(DecodeNumbers(r), escape.Transformer{})
}

// DecodeNumbers is Decode for a file of only numbers, whose bytes need no check.
func DecodeNumbers(r io.Reader) io.Reader {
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
	if g.bytes > format.MaxLineBytes || g.cells > format.MaxLineCells {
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
	return invalid.Errorf("%s line %d is longer than the limit of %d MiB or %d cells; close any open quote, or save the table as .npy",
		name, line, format.MaxLineBytes>>20, format.MaxLineCells)
}

// Record is one row of delimited text.
type Record struct {
	Line  int // where it starts, from 1
	Cells []string
}

// Cell returns the cell without its padding, or "" past the record's end.
func (r Record) Cell(j int) string {
	if j >= len(r.Cells) {
		return ""
	}
	return naming.Trim(r.Cells[j])
}

// Filled is the number of cells up to the last that is not empty.
func (r Record) Filled() int {
	n := len(r.Cells)
	for n > 0 && r.Cell(n-1) == "" {
		n--
	}
	return n
}

// NonEmpty returns the cells that have more than padding.
func (r Record) NonEmpty() []string {
	return slices.DeleteFunc(slices.Clone(r.Cells), func(c string) bool { return naming.Trim(c) == "" })
}

// Reader reads the records that are not blank.
type Reader struct {
	name      string
	CSV       *csv.Reader
	guard     *lineGuard
	linesOver int // the lines above the reader's start
	line      int // of the last record
	Blanks    int // the records skipped for having only empty cells
}

// NewReader takes decoded text, and the number of lines above it in its file.
func NewReader(name string, r io.Reader, delimiter rune, linesOver int) *Reader {
	guard := &lineGuard{r: r}
	if delimiter != ' ' {
		guard.delimiter = []byte{byte(delimiter)}
	}
	c := csv.NewReader(guard)
	c.Comma = delimiter
	c.FieldsPerRecord = -1
	// Trimming joins a run of spaces into one delimiter; between tabs it would eat empty cells.
	c.TrimLeadingSpace = delimiter != '\t'
	return &Reader{name: name, CSV: c, guard: guard, linesOver: linesOver, line: linesOver}
}

// Next returns io.EOF at the end. After a quoting error it can go on with the next line.
func (r *Reader) Next() (Record, error) {
	for {
		r.guard.nextLine()
		cells, err := r.CSV.Read()
		if bad, ok := errors.AsType[*csv.ParseError](err); ok {
			r.line = r.linesOver + bad.StartLine
			return Record{Line: r.line}, invalid.Errorf(`%s line %d has a quote that is stray or never closed; `+
				`put the whole cell in quotes, and write a quote inside it as ""`, r.name, r.line)
		}
		if errors.Is(err, errLongLine) {
			return Record{}, longLine(r.name, r.line+1)
		}
		if err != nil {
			return Record{}, err
		}
		line, _ := r.CSV.FieldPos(0)
		r.line = r.linesOver + line
		if rec := (Record{r.line, cells}); rec.Filled() > 0 {
			return rec, nil
		}
		r.Blanks++
	}
}

// IsComment wants a space after the #, which sets a comment apart from an id such as #12. The
// fence around a table that was pasted from Markdown counts too.
func IsComment(rec Record) bool {
	first := rec.Cell(0)
	rest := strings.TrimLeft(first, "#")
	return rest != first && (rest == "" || rest[0] == ' ') || strings.HasPrefix(first, "```")
}

// ColumnOf returns each record's cell j.
func ColumnOf(rows []Record, j int) []string {
	cells := make([]string, len(rows))
	for i, rec := range rows {
		cells[i] = rec.Cell(j)
	}
	return cells
}
