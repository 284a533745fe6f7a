package dataset

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const clean = "cell,type,a,b\nc1,T cell,1.5,-2\nc2,B,0.25,4\nc3,T cell,-3.5,1e3\nc4,B,7,8.125\n"

var cleanRows = [][]float64{{1.5, -2}, {0.25, 4}, {-3.5, 1000}, {7, 8.125}}

func cleanWith(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }

func TestEveryFormGivesTheCleanTable(t *testing.T) {
	want, rows, err := readString("t.csv", clean, Options{})
	must(t, err)
	equal(t, "rows", rows, cleanRows)
	equal(t, "table", want, &Table{
		Rows: 4, Columns: 2, Columnar: true, Features: []string{"a", "b"},
		Annotations: Annotations{IDName: "cell", IDs: []string{"c1", "c2", "c3", "c4"}, Labels: []Label{{"type", []string{"T cell", "B"}, []int32{0, 1, 0, 1}, false}}},
		Notes:       []string{`ids are taken from column "cell"`, `column "type" holds text and is kept as a label`},
	})
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(cleanWith(",", "\t", "\n", "\r\n"))
	must(t, err)

	for name, c := range map[string]struct{ content, note string }{
		"semicolons":          {cleanWith(",", ";"), "semicolons"},
		"decimal commas":      {cleanWith(",", ";", ".", ","), "decimal commas"},
		"quoted commas":       {`"` + strings.TrimSuffix(cleanWith(",", `","`, "\n", "\"\n\"", ".", ","), `"`), "decimal commas"},
		"tabs":                {cleanWith(",", "\t"), "tabs"},
		"bars":                {cleanWith(",", "|"), "bars"},
		"spaces":              {cleanWith(",", "   ", "T cell", `"T cell"`, "\n", " \n "), "spaces"},
		"byte-order mark":     {"\ufeff" + clean, ""},
		"UTF-16":              {utf16, ""},
		"CRLF":                {cleanWith("\n", "\r\n"), ""},
		"CR":                  {cleanWith("\n", "\r"), ""},
		"no last line end":    {strings.TrimSpace(clean), ""},
		"blank rows":          {"\n" + cleanWith("c3", "\n  \n,,,\nc3") + ",,,\n", "only empty cells"},
		"title":               {"Run \"7\" of 12\n\n" + clean, "title"},
		"padded title":        {"Results,,,\nSamples,4,,\n,,,\n" + clean, "title"},
		"group names":         {"About,,Values,\n" + clean, "title"},
		"comments":            {"# made, by, some, tool\n" + cleanWith("c3", "# half\nc3"), "comment"},
		"Markdown fence":      {"```csv\n" + clean + "```\n", ""},
		"sep line":            {"sep=;\n" + cleanWith(",", ";"), ""},
		"trailing separators": {cleanWith("\n", ",\n"), ""},
		"padded cells":        {cleanWith(",", " , "), ""},
		"typographic signs":   {cleanWith("-", "\u2212", "7", "７", " ", "\u00a0"), ""},
		"gzip":                {gzipped(t, clean), ""},
	} {
		t.Run(name, func(t *testing.T) {
			got, rows, err := readString("T.CSV", c.content, Options{})
			must(t, err)
			equal(t, "rows", rows, cleanRows)
			equal(t, "features", got.Features, want.Features)
			equal(t, "annotations", got.Annotations, want.Annotations)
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
		opts    Options
		want    string
	}{
		"pandas index":       {",a,b\n0,1,2\n1,3,4\n", Options{}, "[0 1] [a b] [] [[1 2] [3 4]]"},
		"pandas twice":       {",Unnamed: 0,a\n0,5,2\n1,6,4\n", Options{}, "[0 1] [a] [] [[2] [4]]"},
		"Unnamed: 0":         {"Unnamed: 0,a\n0,2\n1,4\n", Options{}, "[0 1] [a] [] [[2] [4]]"},
		"pandas defaults":    {",0,1\n0,1.5,2\n1,3.5,4\n", Options{}, "[0 1] [0 1] [] [[1.5 2] [3.5 4]]"},
		"pandas, no index":   {"0,1\n1.5,2\n3.5,4\n", Options{}, "[] [0 1] [] [[1.5 2] [3.5 4]]"},
		"pandas with label":  {"0,1,y\n1.5,2,u\n3.5,4,u\n", Options{}, "[] [0 1] [y=u|u] [[1.5 2] [3.5 4]]"},
		"R table":            {"\"a\" \"b\"\n\"1\" 1 2\n\"2\" 3 4\n", Options{}, "[1 2] [a b] [] [[1 2] [3 4]]"},
		"R below a title":    {"My run\n\na\tb\nx\t1\t2\ny\t3\t4\n", Options{}, "[x y] [a b] [] [[1 2] [3 4]]"},
		"odd ids":            {",a\nnan,1\nNA,2\n007,3\nNA,4\n", Options{}, "[nan NA 007 NA] [a] [] [[1] [2] [3] [4]]"},
		"ids like numbers":   {"w,a\n1_1,1\n1_2,2\n", Options{}, "[1_1 1_2] [a] [] [[1] [2]]"},
		"ids with a hash":    {"w,a\n#a,1\n#b,2\n", Options{}, "[#a #b] [a] [] [[1] [2]]"},
		"numeric id":         {"Cell_ID,a\n10,1\n11,2\n", Options{}, "[10 11] [a] [] [[1] [2]]"},
		"a measured index":   {"a,index\n1,0.5\n2,0.7\n", Options{}, "[] [a index] [] [[1 0.5] [2 0.7]]"},
		"category first":     {"k,a\nu,1\nv,2\nu,3\nv,4\n", Options{}, "[] [a] [k=u|v|u|v] [[1] [2] [3] [4]]"},
		"sparse label":       {"a,b,k\n1,2,\n3,4,u\n5,6,\n", Options{}, "[] [a b] [k=|u|] [[1 2] [3 4] [5 6]]"},
		"empty column":       {"a,notes,b\n1,,2\n3,,4\n", Options{}, "[] [a b] [] [[1 2] [3 4]]"},
		"headerless":         {"1,2\n3,4\n", Options{}, "[] [] [] [[1 2] [3 4]]"},
		"headerless ids":     {"x,2\ny,4\n", Options{}, "[x y] [] [] [[2] [4]]"},
		"one column":         {"my value\n1.5\n2\n", Options{}, "[] [my value] [] [[1.5] [2]]"},
		"savetxt":            {"1.0e+00 2.0e+00\n3.0e+00 4.0e+00\n", Options{}, "[] [] [] [[1 2] [3 4]]"},
		"savetxt header":     {"# a b\n1 2\n3 4\n", Options{}, "[] [a b] [] [[1 2] [3 4]]"},
		"one row":            {"a,b\n1,2\n", Options{}, "[] [a b] [] [[1 2]]"},
		"only a header":      {"a,b\n", Options{}, "[] [] [] []"},
		"empty":              {"", Options{}, "[] [] [] []"},
		"flags":              {"a,n,K,x\n1,7,0,?\n2,8,1,3\n", Options{IDColumn: "n", LabelColumns: []string{"k"}, Drop: []string{"x"}}, "[7 8] [a] [K=0|1] [[1] [2]]"},
		"exact name first":   {"t,T\n1,2\n3,4\n", Options{Drop: []string{"T"}}, "[] [t] [] [[1] [3]]"},
		"header yes":         {"5,3\n1,2\n", Options{Header: "yes"}, "[] [5 3] [] [[1 2]]"},
		"header no":          {"0,1\n1.5,2\n", Options{Header: "no"}, "[] [] [] [[0 1] [1.5 2]]"},
		"thousands":          {"a;b\n1,234;2\n", Options{Decimal: "."}, "[] [a b] [] [[1234 2]]"},
		"one comma column":   {"a\n1,5\n2,5\n", Options{Delimiter: ";"}, "[] [a] [] [[1.5] [2.5]]"},
		"transposed":         {"gene,x,y,z\ng,1,2,3\nh,4,5,6\n", Options{Transpose: true}, "[x y z] [g h] [] [[1 4] [2 5] [3 6]]"},
		"transposed R":       {"x\ty\nk\tu\tv\ng\t1\t2\nh\t4\t5\n", Options{Transpose: true}, "[x y] [g h] [k=u|v] [[1 4] [2 5]]"},
		"transposed, bare":   {"1 2\n4 5\n", Options{Transpose: true}, "[] [] [] [[1 4] [2 5]]"},
		"transposed symbols": {"id,symbol,x,y\ne1,G,1,2\ne2,H,4,5\n", Options{Transpose: true, IDColumn: "symbol"}, "[x y] [G H] [] [[1 4] [2 5]]"},
		"transposed flags":   {",x,y,z\nt,1,2,3\nT,4,NA,6\nk,0,1,1\n", Options{Transpose: true, Drop: []string{"T", "z"}, LabelColumns: []string{"K"}}, "[x y] [t] [k=0|1] [[1] [2]]"},
	} {
		t.Run(name, func(t *testing.T) {
			table, rows, err := readString("t.txt", c.content, c.opts)
			must(t, err)
			var labels []string
			for _, l := range table.Labels {
				labels = append(labels, l.Name+"="+spell(l))
			}
			equal(t, "result", fmt.Sprint(table.IDs, table.Features, labels, rows), c.want)
			equal(t, "Rows", table.Rows, int64(len(rows)))
		})
	}
}

func TestLookAlikeLabelsAreNoted(t *testing.T) {
	table, _, err := readString("t.csv", cleanWith("c4,B", "c4,b."), Options{})
	must(t, err)
	equal(t, "note", table.Notes[len(table.Notes)-1], `label "type" has both "B" and "b.", which are kept apart`)
}

// randomCSV returns a table with ids that is long enough for many batches.
func randomCSV(n, d int) (string, [][]float64) {
	random := rand.New(rand.NewPCG(1, 2))
	text := []byte("id")
	for j := range d {
		text = fmt.Appendf(text, ",f%d", j)
	}
	rows := make([][]float64, n)
	for i := range rows {
		text = fmt.Appendf(text, "\r\nr%d", i)
		for range d {
			v := float64(random.IntN(200000)-100000) / 1e4
			rows[i], text = append(rows[i], v), fmt.Appendf(text, ",%v", v)
		}
	}
	return string(text), rows
}

func TestLongTableKeepsItsOrder(t *testing.T) {
	text, want := randomCSV(30000, 5)
	table, rows, err := readString("t.csv", text, Options{})
	must(t, err)
	if fmt.Sprint(rows) != fmt.Sprint(want) {
		t.Error("the rows differ from those written")
	}
	equal(t, "last id", table.IDs[29999], "r29999")

	_, rows, err = readString("t.csv", strings.NewReplacer("r20000,", "r20000,x", "r29000,", `"`).Replace(text), Options{})
	refused(t, err, `line 20002, column "f0"`)
	equal(t, "rows before the error", len(rows), 20000)
}

func BenchmarkReadCSV(b *testing.B) {
	text, _ := randomCSV(50000, 50)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		_, err := readTable(sourceOf(b.Context(), "t.csv", text), Options{}, discard)
		must(b, err)
	}
}
