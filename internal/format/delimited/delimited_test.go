package delimited_test

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/sneq/sneq/internal/format/dataset"
	. "github.com/sneq/sneq/internal/format/internal/formattest"
	"github.com/sneq/sneq/internal/format/load"
)

var cleanRows = [][]float64{{1.5, -2}, {0.25, 4}, {-3.5, 1000}, {7, 8.125}}

func TestEveryFormGivesTheCleanTable(t *testing.T) {
	want, rows, err := ReadString("t.csv", Clean, dataset.Options{})
	Must(t, err)
	Equal(t, "rows", rows, cleanRows)
	Equal(t, "table", want, &dataset.Table{
		Rows: 4, Columns: 2, Columnar: true, Features: []string{"a", "b"},
		Annotations: dataset.Annotations{IDName: "cell", IDs: []string{"c1", "c2", "c3", "c4"},
			Labels: []dataset.Label{{Name: "type", Levels: []string{"T cell", "B"}, Codes: []int32{0, 1, 0, 1}, Numeric: false}}},
		Notes: []string{`ids are taken from column "cell"`, `column "type" holds text and is kept as a label`},
	})
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(CleanWith(",", "\t", "\n", "\r\n"))
	Must(t, err)

	for name, c := range map[string]struct{ content, note string }{
		"semicolons":          {CleanWith(",", ";"), "semicolons"},
		"decimal commas":      {CleanWith(",", ";", ".", ","), "decimal commas"},
		"quoted commas":       {`"` + strings.TrimSuffix(CleanWith(",", `","`, "\n", "\"\n\"", ".", ","), `"`), "decimal commas"},
		"tabs":                {CleanWith(",", "\t"), "tabs"},
		"bars":                {CleanWith(",", "|"), "bars"},
		"spaces":              {CleanWith(",", "   ", "T cell", `"T cell"`, "\n", " \n "), "spaces"},
		"byte-order mark":     {"\ufeff" + Clean, ""},
		"UTF-16":              {utf16, ""},
		"CRLF":                {CleanWith("\n", "\r\n"), ""},
		"CR":                  {CleanWith("\n", "\r"), ""},
		"no last line end":    {strings.TrimSpace(Clean), ""},
		"blank rows":          {"\n" + CleanWith("c3", "\n  \n,,,\nc3") + ",,,\n", "only empty cells"},
		"title":               {"Run \"7\" of 12\n\n" + Clean, "title"},
		"padded title":        {"Results,,,\nSamples,4,,\n,,,\n" + Clean, "title"},
		"group names":         {"About,,Values,\n" + Clean, "title"},
		"comments":            {"# made, by, some, tool\n" + CleanWith("c3", "# half\nc3"), "comment"},
		"Markdown fence":      {"```csv\n" + Clean + "```\n", ""},
		"sep line":            {"sep=;\n" + CleanWith(",", ";"), ""},
		"trailing separators": {CleanWith("\n", ",\n"), ""},
		"padded cells":        {CleanWith(",", " , "), ""},
		"typographic signs":   {CleanWith("-", "\u2212", "7", "７", " ", "\u00a0"), ""},
		"gzip":                {Gzipped(t, Clean), ""},
	} {
		t.Run(name, func(t *testing.T) {
			got, rows, err := ReadString("T.CSV", c.content, dataset.Options{})
			Must(t, err)
			Equal(t, "rows", rows, cleanRows)
			Equal(t, "features", got.Features, want.Features)
			Equal(t, "annotations", got.Annotations, want.Annotations)
			if !strings.Contains(strings.Join(got.Notes, "\n"), c.note) {
				t.Errorf("no note of %q in %q", c.note, got.Notes)
			}
		})
	}
}

func TestRolesOfColumns(t *testing.T) {
	// Each result is: ids, features, labels, rows.
	for name, c := range map[string]struct {
		content string
		opts    dataset.Options
		want    string
	}{
		"pandas index":      {",a,b\n0,1,2\n1,3,4\n", dataset.Options{}, "[0 1] [a b] [] [[1 2] [3 4]]"},
		"pandas twice":      {",Unnamed: 0,a\n0,5,2\n1,6,4\n", dataset.Options{}, "[0 1] [a] [] [[2] [4]]"},
		"Unnamed: 0":        {"Unnamed: 0,a\n0,2\n1,4\n", dataset.Options{}, "[0 1] [a] [] [[2] [4]]"},
		"pandas defaults":   {",0,1\n0,1.5,2\n1,3.5,4\n", dataset.Options{}, "[0 1] [0 1] [] [[1.5 2] [3.5 4]]"},
		"pandas, no index":  {"0,1\n1.5,2\n3.5,4\n", dataset.Options{}, "[] [0 1] [] [[1.5 2] [3.5 4]]"},
		"pandas with label": {"0,1,y\n1.5,2,u\n3.5,4,u\n", dataset.Options{}, "[] [0 1] [y=u|u] [[1.5 2] [3.5 4]]"},
		"R table":           {"\"a\" \"b\"\n\"1\" 1 2\n\"2\" 3 4\n", dataset.Options{}, "[1 2] [a b] [] [[1 2] [3 4]]"},
		"R below a title":   {"My run\n\na\tb\nx\t1\t2\ny\t3\t4\n", dataset.Options{}, "[x y] [a b] [] [[1 2] [3 4]]"},
		"odd ids":           {",a\nnan,1\nNA,2\n007,3\nNA,4\n", dataset.Options{}, "[nan NA 007 NA] [a] [] [[1] [2] [3] [4]]"},
		"ids like numbers":  {"w,a\n1_1,1\n1_2,2\n", dataset.Options{}, "[1_1 1_2] [a] [] [[1] [2]]"},
		"ids with a hash":   {"w,a\n#a,1\n#b,2\n", dataset.Options{}, "[#a #b] [a] [] [[1] [2]]"},
		"numeric id":        {"Cell_ID,a\n10,1\n11,2\n", dataset.Options{}, "[10 11] [a] [] [[1] [2]]"},
		"a measured index":  {"a,index\n1,0.5\n2,0.7\n", dataset.Options{}, "[] [a index] [] [[1 0.5] [2 0.7]]"},
		"category first":    {"k,a\nu,1\nv,2\nu,3\nv,4\n", dataset.Options{}, "[] [a] [k=u|v|u|v] [[1] [2] [3] [4]]"},
		"sparse label":      {"a,b,k\n1,2,\n3,4,u\n5,6,\n", dataset.Options{}, "[] [a b] [k=|u|] [[1 2] [3 4] [5 6]]"},
		"empty column":      {"a,notes,b\n1,,2\n3,,4\n", dataset.Options{}, "[] [a b] [] [[1 2] [3 4]]"},
		"headerless":        {"1,2\n3,4\n", dataset.Options{}, "[] [] [] [[1 2] [3 4]]"},
		"headerless ids":    {"x,2\ny,4\n", dataset.Options{}, "[x y] [] [] [[2] [4]]"},
		"one column":        {"my value\n1.5\n2\n", dataset.Options{}, "[] [my value] [] [[1.5] [2]]"},
		"savetxt":           {"1.0e+00 2.0e+00\n3.0e+00 4.0e+00\n", dataset.Options{}, "[] [] [] [[1 2] [3 4]]"},
		"savetxt header":    {"# a b\n1 2\n3 4\n", dataset.Options{}, "[] [a b] [] [[1 2] [3 4]]"},
		"one row":           {"a,b\n1,2\n", dataset.Options{}, "[] [a b] [] [[1 2]]"},
		"only a header":     {"a,b\n", dataset.Options{}, "[] [] [] []"},
		"empty":             {"", dataset.Options{}, "[] [] [] []"},
		"flags": {"a,n,K,x\n1,7,0,?\n2,8,1,3\n",
			dataset.Options{IDColumn: "n", LabelColumns: []string{"k"}, Drop: []string{"x"}}, "[7 8] [a] [K=0|1] [[1] [2]]"},
		"exact name first": {"t,T\n1,2\n3,4\n", dataset.Options{Drop: []string{"T"}}, "[] [t] [] [[1] [3]]"},
		"header yes":       {"5,3\n1,2\n", dataset.Options{Header: "yes"}, "[] [5 3] [] [[1 2]]"},
		"header no":        {"0,1\n1.5,2\n", dataset.Options{Header: "no"}, "[] [] [] [[0 1] [1.5 2]]"},
		"thousands":        {"a;b\n1,234;2\n", dataset.Options{Decimal: "."}, "[] [a b] [] [[1234 2]]"},
		"one comma column": {"a\n1,5\n2,5\n", dataset.Options{Delimiter: ";"}, "[] [a] [] [[1.5] [2.5]]"},
		"transposed":       {"gene,x,y,z\ng,1,2,3\nh,4,5,6\n", dataset.Options{Transpose: true}, "[x y z] [g h] [] [[1 4] [2 5] [3 6]]"},
		"transposed R":     {"x\ty\nk\tu\tv\ng\t1\t2\nh\t4\t5\n", dataset.Options{Transpose: true}, "[x y] [g h] [k=u|v] [[1 4] [2 5]]"},
		"transposed, bare": {"1 2\n4 5\n", dataset.Options{Transpose: true}, "[] [] [] [[1 4] [2 5]]"},
		"transposed symbols": {"id,symbol,x,y\ne1,G,1,2\ne2,H,4,5\n", dataset.Options{Transpose: true, IDColumn: "symbol"},
			"[x y] [G H] [] [[1 4] [2 5]]"},
		"transposed flags": {",x,y,z\nt,1,2,3\nT,4,NA,6\nk,0,1,1\n",
			dataset.Options{Transpose: true, Drop: []string{"T", "z"}, LabelColumns: []string{"K"}}, "[x y] [t] [k=0|1] [[1] [2]]"},
	} {
		t.Run(name, func(t *testing.T) {
			table, rows, err := ReadString("t.txt", c.content, c.opts)
			Must(t, err)
			var labels []string
			for _, l := range table.Labels {
				labels = append(labels, l.Name+"="+Spell(l))
			}
			Equal(t, "result", fmt.Sprint(table.IDs, table.Features, labels, rows), c.want)
			Equal(t, "Rows", table.Rows, int64(len(rows)))
		})
	}
}

func TestLookAlikeLabelsAreNoted(t *testing.T) {
	table, _, err := ReadString("t.csv", CleanWith("c4,B", "c4,b."), dataset.Options{})
	Must(t, err)
	Equal(t, "note", table.Notes[len(table.Notes)-1], `label "type" has both "B" and "b.", which are kept apart`)
}

func TestLongTableKeepsItsOrder(t *testing.T) {
	text, want := RandomCSV(30000, 5)
	table, rows, err := ReadString("t.csv", text, dataset.Options{})
	Must(t, err)
	if fmt.Sprint(rows) != fmt.Sprint(want) {
		t.Error("the rows differ from those written")
	}
	Equal(t, "last id", table.IDs[29999], "r29999")

	_, rows, err = ReadString("t.csv", strings.NewReplacer("r20000,", "r20000,x", "r29000,", `"`).Replace(text), dataset.Options{})
	Refused(t, err, `line 20002, column "f0"`)
	Equal(t, "rows before the error", len(rows), 20000)
}

func BenchmarkReadCSV(b *testing.B) {
	text, _ := RandomCSV(50000, 50)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		_, err := load.Read(SourceOf(b.Context(), "t.csv", text), dataset.Options{}, Discard)
		Must(b, err)
	}
}

func FuzzText(f *testing.F) {
	for i, seed := range []string{Clean, CleanWith(",", ";", ".", ","), "sep=|\nTitle\n|a\n0|1\n", "# a b\n1 2\n", "a\tb\r\"x\"\t1\t2\r"} {
		f.Add(seed, uint8(i))
	}
	f.Fuzz(func(t *testing.T, content string, flags uint8) {
		CheckRead(t, "t.csv", content, dataset.Options{Transpose: flags&1 != 0, Header: []string{"", "auto", "yes", "no"}[flags>>1&3]})
	})
}
