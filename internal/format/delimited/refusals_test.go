package delimited_test

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/sneq/sneq/internal/format"
	"github.com/sneq/sneq/internal/format/dataset"
	"github.com/sneq/sneq/internal/format/delimited"
	. "github.com/sneq/sneq/internal/format/internal/formattest"
	"github.com/sneq/sneq/internal/format/internal/textscan"
)

func TestBadCellsAreRefusedByLineAndColumn(t *testing.T) {
	for _, cell := range []string{"n/a", "NaN", "inf", "-Infinity", "1e999", "", "oops", "1.5 mg", "(1.5)", "#DIV/0!"} {
		for _, c := range []struct{ content, where string }{
			{CleanWith("1.5", cell), `cells.csv line 2, column "a"`},
			{CleanWith("8.125", cell), `cells.csv line 5, column "b"`},
			{cell + ",2\n3,4\n5,6\n", `cells.csv line 1, column "column1"`},
			{"id,a\nx," + cell + "\ny,1\n", `cells.csv line 2, column "a"`},
		} {
			_, _, err := ReadString("cells.csv", c.content, dataset.Options{})
			Refused(t, err, c.where, "--drop")
		}
	}
}

func TestTextRefusals(t *testing.T) {
	late := "a,b\n" + strings.Repeat("1,pending\n", textscan.SampleLines) + "1,2.5\n1,3.5\n"
	zipped := Gzipped(t, Clean)
	for name, c := range map[string]struct {
		content string
		opts    dataset.Options
		says    string
	}{
		"short row":        {CleanWith(",4\n", "\n"), dataset.Options{}, "line 3"},
		"long row":         {CleanWith(",4\n", ",4,5\n"), dataset.Options{}, "line 3"},
		"short first row":  {"1,2\n1,2,3,4,5\n1,2,3,4,5\n", dataset.Options{}, "line 1"},
		"short header":     {"a,b,c\n1,2,3,4,5\n", dataset.Options{}, "names 3 columns"},
		"lines as counted": {"sep=,\r\nTitle\r\n\r\n" + CleanWith("c2,B", "c2,\"B\nB\"", "1e3", "x"), dataset.Options{}, "line 8"},
		"open quote":       {"a,k\n1,u\n2,\"v\n3,u\n", dataset.Options{}, "line 3 has a quote"},
		"units":            {CleanWith("c1", ",,mg,mm\nc1"), dataset.Options{}, "units"},
		"totals":           {Clean + "Total,,5.25,1010.125\n", dataset.Options{}, "totals"},
		"percentages":      {"a,b\n1,5%\n2,6%\n", dataset.Options{}, "plain number"},
		"mostly missing":   {"a,b\n1,NA\n2,NA\n3,1\n", dataset.Options{}, `"NA" is not a number`},
		"words then data":  {late, dataset.Options{}, `line 2, column "b": "pending"`},
		"filled late": {"a,k\n" + strings.Repeat("1,\n", textscan.SampleLines) + "1,u\n", dataset.Options{},
			"keep it with --labels k"},
		"filled spacer":   {"a,,b\n" + strings.Repeat("1,,2\n", textscan.SampleLines) + "1,5,2\n", dataset.Options{}, "line 1002"},
		"no numbers":      {"a,b\nx,y\nz,w\n", dataset.Options{}, "no column of numbers"},
		"thousands":       {"a;b\n1,234;2\n5,678;3\n", dataset.Options{}, "--decimal"},
		"mixed marks":     {"a;b\n1,5;2,5\n3.5;4,5\n", dataset.Options{}, "line 3"},
		"comma or id":     {"a\n1,5\n2,5\n", dataset.Options{}, "--delimiter"},
		"years":           {"2019,2020\n1.5,2\n2.5,1\n3.5,1\n", dataset.Options{}, "--header yes"},
		"counts":          {"0,1,2\n5,3,1\n", dataset.Options{}, "--header yes"},
		"unknown label":   {Clean, dataset.Options{LabelColumns: []string{"kind"}}, `"cell", "type", "a", "b"`},
		"two flags":       {Clean, dataset.Options{IDColumn: "a", Drop: []string{"a"}}, "only one"},
		"bad delimiter":   {Clean, dataset.Options{Delimiter: ":"}, "--delimiter"},
		"bad decimal":     {Clean, dataset.Options{Decimal: "x"}, "--decimal"},
		"bad header":      {Clean, dataset.Options{Header: "x"}, "--header"},
		"transposed cell": {",x,y\ng,1,2\nh,NA,3\n", dataset.Options{Transpose: true}, `line 3, column "x"`},
		"transposed name": {",x,y\ng,1,2\n", dataset.Options{Transpose: true, Drop: []string{"q"}}, `choose from "g"`},
		"cut gzip":        {zipped[:len(zipped)-6], dataset.Options{}, "cut short"},
		"binary":          {"\x00\x01\x02\xff\xfe\x03", dataset.Options{}, "not text"},
		"renamed HDF5":    {"\x89HDF\r\n\x1a\n", dataset.Options{}, "superblock"},
	} {
		t.Run(name, func(t *testing.T) {
			_, _, err := ReadString("t.csv", c.content, c.opts)
			Refused(t, err, c.says)
		})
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
	start := strings.Repeat("1,2\n", 2*textscan.SampleLines)
	for line, r := range map[int]io.Reader{
		1:    endless('7'),
		2001: io.MultiReader(strings.NewReader(start), endless(',')),
	} {
		in, err := format.OpenStream(t.Context(), "t.csv", r, 0)
		Must(t, err)
		_, err = delimited.ReadText(t.Context(), in, dataset.Options{}, func([]float64) error { return nil })
		Refused(t, err, fmt.Sprintf("line %d is longer", line))
	}
}
