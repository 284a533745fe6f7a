package dataset

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/sneq/sneq/internal/invalid"
	"github.com/sneq/sneq/internal/numeric/matrix"
)

func TestBadCellsAreRefusedByLineAndColumn(t *testing.T) {
	for _, cell := range []string{"n/a", "NaN", "inf", "-Infinity", "1e999", "", "oops", "1.5 mg", "(1.5)", "#DIV/0!"} {
		for _, c := range []struct{ content, where string }{
			{cleanWith("1.5", cell), `cells.csv line 2, column "a"`},
			{cleanWith("8.125", cell), `cells.csv line 5, column "b"`},
			{cell + ",2\n3,4\n5,6\n", `cells.csv line 1, column "column1"`},
			{"id,a\nx," + cell + "\ny,1\n", `cells.csv line 2, column "a"`},
		} {
			_, _, err := readString("cells.csv", c.content, Options{})
			refused(t, err, c.where, "--drop")
		}
	}
}

func TestTextRefusals(t *testing.T) {
	late := "a,b\n" + strings.Repeat("1,pending\n", sampleLines) + "1,2.5\n1,3.5\n"
	zipped := gzipped(t, clean)
	for name, c := range map[string]struct {
		content string
		opts    Options
		says    string
	}{
		"short row":        {cleanWith(",4\n", "\n"), Options{}, "line 3"},
		"long row":         {cleanWith(",4\n", ",4,5\n"), Options{}, "line 3"},
		"short first row":  {"1,2\n1,2,3,4,5\n1,2,3,4,5\n", Options{}, "line 1"},
		"short header":     {"a,b,c\n1,2,3,4,5\n", Options{}, "names 3 columns"},
		"lines as counted": {"sep=,\r\nTitle\r\n\r\n" + cleanWith("c2,B", "c2,\"B\nB\"", "1e3", "x"), Options{}, "line 8"},
		"open quote":       {"a,k\n1,u\n2,\"v\n3,u\n", Options{}, "line 3 has a quote"},
		"units":            {cleanWith("c1", ",,mg,mm\nc1"), Options{}, "units"},
		"totals":           {clean + "Total,,5.25,1010.125\n", Options{}, "totals"},
		"percentages":      {"a,b\n1,5%\n2,6%\n", Options{}, "plain number"},
		"mostly missing":   {"a,b\n1,NA\n2,NA\n3,1\n", Options{}, `"NA" is not a number`},
		"words then data":  {late, Options{}, `line 2, column "b": "pending"`},
		"filled late":      {"a,k\n" + strings.Repeat("1,\n", sampleLines) + "1,u\n", Options{}, "keep it with --labels k"},
		"filled spacer":    {"a,,b\n" + strings.Repeat("1,,2\n", sampleLines) + "1,5,2\n", Options{}, "line 1002"},
		"no numbers":       {"a,b\nx,y\nz,w\n", Options{}, "no column of numbers"},
		"thousands":        {"a;b\n1,234;2\n5,678;3\n", Options{}, "--decimal"},
		"mixed marks":      {"a;b\n1,5;2,5\n3.5;4,5\n", Options{}, "line 3"},
		"comma or id":      {"a\n1,5\n2,5\n", Options{}, "--delimiter"},
		"years":            {"2019,2020\n1.5,2\n2.5,1\n3.5,1\n", Options{}, "--header yes"},
		"counts":           {"0,1,2\n5,3,1\n", Options{}, "--header yes"},
		"unknown label":    {clean, Options{LabelColumns: []string{"kind"}}, `"cell", "type", "a", "b"`},
		"two flags":        {clean, Options{IDColumn: "a", Drop: []string{"a"}}, "only one"},
		"bad delimiter":    {clean, Options{Delimiter: ":"}, "--delimiter"},
		"bad decimal":      {clean, Options{Decimal: "x"}, "--decimal"},
		"bad header":       {clean, Options{Header: "x"}, "--header"},
		"transposed cell":  {",x,y\ng,1,2\nh,NA,3\n", Options{Transpose: true}, `line 3, column "x"`},
		"transposed name":  {",x,y\ng,1,2\n", Options{Transpose: true, Drop: []string{"q"}}, `choose from "g"`},
		"cut gzip":         {zipped[:len(zipped)-6], Options{}, "cut short"},
		"binary":           {"\x00\x01\x02\xff\xfe\x03", Options{}, "not text"},
		"renamed HDF5":     {"\x89HDF\r\n\x1a\n", Options{}, "superblock"},
	} {
		t.Run(name, func(t *testing.T) {
			_, _, err := readString("t.csv", c.content, c.opts)
			refused(t, err, c.says)
		})
	}
}

func TestUnreadFormatsHaveAWayRound(t *testing.T) {
	for _, name := range []string{"a.LOOM", "a.xlsx", "a.rds", "a.tar.gz"} {
		_, _, err := readString(name, "content", Options{})
		refused(t, err, name, "does not read; ")
	}
}

type endless byte

func (e endless) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = byte(e)
	}
	return len(p), nil
}

func TestEndlessLinesAreRefused(t *testing.T) {
	start := strings.Repeat("1,2\n", 2*sampleLines)
	for line, r := range map[int]io.Reader{
		1:    endless('7'),
		2001: io.MultiReader(strings.NewReader(start), endless(',')),
	} {
		in, err := openInput(t.Context(), "t.csv", r, 0)
		must(t, err)
		_, err = readText(t.Context(), in, Options{}, func([]float64) error { return nil })
		refused(t, err, fmt.Sprintf("line %d is longer", line))
	}
}

type failsPast struct {
	io.ReaderAt
	limit int64
	err   error
}

func (f failsPast) ReadAt(p []byte, offset int64) (int, error) {
	if offset+int64(len(p)) > f.limit {
		return 0, f.err
	}
	return f.ReaderAt.ReadAt(p, offset)
}

func TestOtherErrorsPassUnmarked(t *testing.T) {
	text, _ := randomCSV(20000, 3)
	failure := errors.New("disk trouble")
	for name, content := range map[string]string{
		"t.csv":    text,
		"t.csv.gz": gzipped(t, text),
		"t.npy":    npyFile("<f8", false, "(50000, 2)", make([]byte, 800000)),
	} {
		check := func(err, want error) {
			t.Helper()
			if !errors.Is(err, want) || errors.Is(err, invalid.Err) {
				t.Errorf("%s: got %v, want %v unmarked", name, err, want)
			}
		}
		_, err := readTable(sourceOf(t.Context(), name, content), Options{}, func(matrix.Row) error { return failure })
		check(err, failure)

		size := int64(len(content))
		broken := newSource(t.Context(), name, failsPast{strings.NewReader(content), size / 2, failure}, size)
		_, err = readTable(broken, Options{}, discard)
		check(err, failure)

		ctx, cancel := context.WithCancel(t.Context())
		_, err = readTable(sourceOf(ctx, name, content), Options{}, func(matrix.Row) error { cancel(); return nil })
		check(err, context.Canceled)
		cancel()
	}
}
