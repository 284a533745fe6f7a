package dataset

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"regexp"

	"github.com/sneq/sneq/internal/invalid"
)

// The layout is judged on sampleLines lines, or on fewer when they are long.
const (
	sampleLines    = 1000
	sampleBytes    = 1 << 20
	sampleMinLines = 8
)

// readHead returns the first whole lines of text, and a reader of those that follow.
func readHead(name string, text io.Reader) ([]byte, io.Reader, error) {
	guard := &lineGuard{r: text}
	rest := bufio.NewReader(guard)
	if start, err := rest.Peek(1024); err != nil && !errors.Is(err, io.EOF) {
		return nil, nil, err
	} else if isBinary(start) {
		return nil, nil, invalid.Errorf("%s is not text or a NumPy array; save the table as CSV in UTF-8, or with numpy.save", name)
	}
	var head []byte
	for line, kept := 1, 0; kept < sampleLines && len(head) < maxLineBytes; line++ {
		guard.nextLine()
		content, err := rest.ReadBytes('\n')
		head = append(head, content...)
		switch {
		case errors.Is(err, io.EOF):
			return head, bytes.NewReader(nil), nil
		case errors.Is(err, errLongLine):
			return nil, nil, longLine(name, line)
		case err != nil:
			return nil, nil, err
		case len(bytes.Trim(content, " \t\n,;|")) > 0:
			kept++
		}
		if kept >= sampleMinLines && len(head) >= sampleBytes {
			break
		}
	}
	return head, io.MultiReader(io.LimitReader(rest, int64(rest.Buffered())), text), nil
}

func isBinary(start []byte) bool {
	controls := 0
	for _, b := range start {
		if b < ' ' && b != '\t' && b != '\n' {
			controls++
		}
	}
	return controls*20 > len(start)
}

// sample is the head of a file, split at one delimiter.
type sample struct {
	delimiter rune
	records   []record
	broken    map[int]error // by line: records that could not be split, which have no cells
	rows      []record      // the records that have numbers and the usual length
	numbers   int           // in rows
	length    int           // the usual number of cells
	width     int           // length, less the cells that are always empty at the end
}

// sepLine is the line with which a file tells Excel its delimiter.
var sepLine = regexp.MustCompile(`^"?(?i:sep)=([,;|\t])"?[,;|\t ]*\n`)

// splitHead picks the delimiter that reveals the most numbers, unless one is given. The comma comes after the tab and
// the semicolon so that it loses a tie, as in "1,5;2,5".
func splitHead(name string, head []byte, given rune) *sample {
	candidates := []rune{'\t', ';', ',', '|', ' '}
	if m := sepLine.FindSubmatch(head); m != nil {
		candidates = []rune{rune(m[1][0])}
		head = head[len(m[0])-1:] // the line end stays, to keep the line numbers
	}
	if given != 0 {
		candidates = []rune{given}
	}
	var best *sample
	for _, delimiter := range candidates {
		if best != nil && !bytes.ContainsRune(head, delimiter) {
			continue
		}
		if s := newSample(name, head, delimiter); best == nil || s.beats(best) {
			best = s
		}
	}
	return best
}

func (s *sample) beats(other *sample) bool {
	if s.numbers != other.numbers {
		return s.numbers > other.numbers
	}
	return s.length > 1 && other.length <= 1
}

func newSample(name string, head []byte, delimiter rune) *sample {
	s := &sample{delimiter: delimiter, broken: map[int]error{}}
	reader := newRecordReader(name, bytes.NewReader(head), delimiter, 0)
	for {
		rec, err := reader.next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil && rec.line == 0 {
			// The line is past the limits, so there is no telling where the next begins.
			s.records = append(s.records, record{line: reader.line + 1})
			s.broken[reader.line+1] = err
			break
		}
		if err != nil {
			s.broken[rec.line] = err
		}
		s.records = append(s.records, rec)
	}
	s.measure()
	return s
}

func (s *sample) measure() {
	var withNumbers []record
	counts := map[int]int{} // by line
	for _, rec := range s.records {
		if counts[rec.line] = countNumbers(rec); counts[rec.line] > 0 {
			withNumbers = append(withNumbers, rec)
		}
	}
	if withNumbers == nil {
		withNumbers = s.records
	}
	s.length = usualLength(withNumbers)
	for _, rec := range withNumbers {
		if len(rec.cells) == s.length {
			s.rows = append(s.rows, rec)
			s.numbers += counts[rec.line]
			s.width = max(s.width, rec.filled())
		}
	}
}

// usualLength is the commonest number of cells, the larger in a tie.
func usualLength(records []record) int {
	seen, usual := map[int]int{}, 0
	for _, rec := range records {
		n := len(rec.cells)
		if seen[n]++; seen[n] > seen[usual] || seen[n] == seen[usual] && n > usual {
			usual = n
		}
	}
	return usual
}

func countNumbers(rec record) int {
	n := 0
	for j := range rec.cells {
		if kindOf(rec.cell(j)) == number {
			n++
		}
	}
	return n
}
