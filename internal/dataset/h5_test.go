package dataset

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"

	"github.com/sneq/sneq/internal/invalid"
	"github.com/sneq/sneq/internal/numeric/matrix"
)

func readH5(t *testing.T, name string, opts Options) (*Table, [][]float64) {
	t.Helper()
	table, rows, err := readString(name, h5Fixture(t, name), opts)
	must(t, err)
	return table, rows
}

// A scverseTable is what anndata or scanpy read.
type scverseTable struct {
	Values        [][]float64
	Features, IDs []string
	Labels        []struct {
		Name    string
		Numeric bool
		Values  []string
	}
}

func (want scverseTable) check(t *testing.T, table *Table, rows [][]float64) {
	equal(t, "values", rows, want.Values)
	equal(t, "shape", []int{int(table.Rows), table.Columns}, []int{len(want.Values), len(want.Values[0])})
	equal(t, "features", table.Features, want.Features)
	equal(t, "ids", table.IDs, want.IDs)
	if len(table.Labels) != len(want.Labels) {
		t.Fatalf("got %d labels, want %d", len(table.Labels), len(want.Labels))
	}
	for i, label := range want.Labels {
		got := table.Labels[i]
		equal(t, "label", []any{got.Name, got.Numeric, spell(got)}, []any{label.Name, label.Numeric, strings.Join(label.Values, "|")})
	}
}

func optionsOf(flags string) Options {
	switch flag, value, _ := strings.Cut(flags, " "); flag {
	case "--use":
		return Options{Use: value}
	case "--genome":
		return Options{Genomes: strings.Fields(value)}
	case "--feature-type":
		return Options{FeatureTypes: []string{value}}
	}
	return Options{}
}

func TestH5adChoosesAMatrix(t *testing.T) {
	for _, c := range []struct {
		file    string
		opts    Options
		columns int
		note    string
	}{
		{"full.h5ad", Options{}, 3, `the matrix read is obsm/X_pca; --use picks another from "X", "layers/counts", "raw"`},
		{"full.h5ad", Options{Like: "X"}, 7, "the matrix read is X; --use"},
		{"full.h5ad", Options{Like: "raw"}, 5, "the matrix read is raw; --use"},
		{"full.h5ad", Options{Like: "layers/other"}, 7, "the matrix read is X; --use"},
		{"full.h5ad", Options{Like: "obsm/X_pca"}, 7, "the matrix read is X; --use"},
		{"csc.h5ad", Options{}, 7, "the matrix read is X, the only one"},
		{"full.h5ad", Options{Use: "raw/X"}, 5, ""},
		{"full.h5ad", Options{Use: "protein"}, 2, ""},
	} {
		table, _ := readH5(t, c.file, c.opts)
		equal(t, "columns", table.Columns, c.columns)
		if notes := strings.Join(table.Notes, "\n"); !strings.HasPrefix(notes, c.note) || c.note == "" && notes != "" {
			t.Errorf("%s with %+v notes %q, want %q", c.file, c.opts, notes, c.note)
		}
	}
}

func TestH5adColumnFlags(t *testing.T) {
	whole, all := readH5(t, "full.h5ad", Options{Use: "X"})
	equal(t, "id name", whole.IDName, "barcode")
	table, rows := readH5(t, "full.h5ad", Options{Use: "X", IDColumn: "note", Drop: []string{"G0", "type"}, LabelColumns: []string{"Cluster"}})
	equal(t, "ids", []string{table.IDName, table.IDs[1]}, []string{"note", "naïve 1"})
	equal(t, "features", table.Features, whole.Features[1:])
	equal(t, "labels", len(table.Labels), len(whole.Labels)-2)
	for i, row := range rows {
		equal(t, "row", row, all[i][1:])
	}
}

func TestSeveralGenomes(t *testing.T) {
	for _, file := range []string{"ranger2-two.h5", "ranger3-two.h5"} {
		human, want := readH5(t, file, optionsOf("--genome human"))
		mouse, mouseRows := readH5(t, file, optionsOf("--genome mouse"))
		for i := range want {
			want[i] = append(want[i], mouseRows[i]...)
		}
		for _, flag := range []string{"--genome all", "--genome mouse human", "--genome human mouse Human"} {
			table, rows := readH5(t, file, optionsOf(flag))
			equal(t, file+" "+flag, rows, want)
			equal(t, "ids", table.IDs, human.IDs)
			equal(t, "aliases", table.Aliases, append(human.Aliases, mouse.Aliases...))
		}
	}

	// The mouse's first barcode is the human's second, and its second is its own.
	_, human := readH5(t, "ranger2-apart.h5", optionsOf("--genome human"))
	_, mouse := readH5(t, "ranger2-apart.h5", optionsOf("--genome mouse"))
	table, rows := readH5(t, "ranger2-apart.h5", optionsOf("--genome all"))
	none := make([]float64, 7)
	equal(t, "the last id", table.IDs[12:], []string{"NEW-1"})
	equal(t, "a human cell", rows[0], append(human[0], none...))
	equal(t, "a cell in both", rows[1], append(human[1], mouse[0]...))
	equal(t, "a mouse cell", rows[12], append(none, mouse[1]...))
}

func TestOneGenomeNameForAllGenes(t *testing.T) {
	_, want := readH5(t, "dense.h5ad", Options{})
	for _, opts := range []Options{{}, optionsOf("--genome human")} {
		_, rows := readH5(t, "ranger3-one-name.h5", opts)
		equal(t, "rows", rows, want)
	}
}

func TestH5adGraph(t *testing.T) {
	table, rows := readH5(t, "graph.h5ad", Options{Use: "distances"})
	equal(t, "row 3", rows[2], []float64{3, 1.5, 0, 1.5, 3, 0, 0, 0, 0, 0, 0, 0})
	equal(t, "table", []any{table.Matrix, table.SingleCell, table.Features, table.IDs[2]}, []any{"obsp/distances", false, []string(nil), "CELL02-1"})
}

func TestH5IsKnownByItsContent(t *testing.T) {
	_, want := readH5(t, "dense.h5ad", Options{})
	for name, content := range map[string]string{
		"cells.h5":      h5Fixture(t, "csr.h5ad"),
		"cells.h5ad":    h5Fixture(t, "ranger2.h5"),
		"cells":         h5Fixture(t, "csc.h5ad"),
		"cells.h5ad.gz": gzipped(t, h5Fixture(t, "0.7.h5ad")),
	} {
		_, rows, err := readString(name, content, Options{})
		must(t, err)
		equal(t, name, rows, want)
	}
}

// FuzzH5 calls the reader directly, since readTable would turn a panic into a refusal.
func FuzzH5(f *testing.F) {
	paths, err := filepath.Glob("../*/testdata/*.h5*.gz")
	must(f, err)
	for _, path := range paths {
		f.Add(unzipped(f, path))
	}
	f.Fuzz(func(t *testing.T, content string) {
		src := sourceOf(t.Context(), "fuzz.h5", content)
		_, err := inspectHDF5(t.Context(), src, Options{})
		errs := []error{err}
		for _, opts := range []Options{{}, {Use: "X"}, {Use: "raw"}, {Use: "protein"}, optionsOf("--genome human")} {
			var rows int64
			table, err := readHDF5(t.Context(), src, opts, func(matrix.Row) error { rows++; return nil })
			if errs = append(errs, err); err == nil {
				equal(t, "rows and ids", []int64{rows, int64(len(table.IDs))}, []int64{table.Rows, table.Rows})
			}
		}
		for _, err := range errs {
			if err != nil && !errors.Is(err, invalid.Err) {
				t.Errorf("%v is not a refusal", err)
			}
		}
	})
}

// h5Fixture returns a file that bench/hdf5_fixtures.py wrote, from the testdata of its format's package.
func h5Fixture(t testing.TB, name string) string {
	t.Helper()
	if strings.HasSuffix(name, ".h5ad") {
		return unzipped(t, "../h5ad/testdata/"+name+".gz")
	}
	return unzipped(t, "../cellranger/testdata/"+name+".gz")
}

// unzipped returns the content of a gzipped file.
func unzipped(t testing.TB, path string) string {
	t.Helper()
	file, err := os.Open(path)
	must(t, err)
	defer file.Close()
	r, err := gzip.NewReader(file)
	must(t, err)
	content, err := io.ReadAll(r)
	must(t, err)
	return string(content)
}

// matchScverse holds a package's fixtures, of which it expects so many, to what anndata or scanpy read from them.
func matchScverse(t *testing.T, files int) {
	var expected map[string]map[string]scverseTable
	must(t, json.Unmarshal([]byte(unzipped(t, "testdata/expected.json.gz")), &expected))
	equal(t, "files", len(expected), files)
	for name, choices := range expected {
		for flags, want := range choices {
			t.Run(name+" "+flags, func(t *testing.T) {
				table, rows := readH5(t, name, optionsOf(flags))
				want.check(t, table, rows)
				equal(t, "SingleCell", table.SingleCell, !strings.Contains(flags, "obsm/"))
			})
		}
	}
}

func TestH5adMatchesAnnData(t *testing.T) { matchScverse(t, 7) }

func TestRangerMatchesScanpy(t *testing.T) { matchScverse(t, 4) }

// checkAliases takes the second feature's name and alias.
func checkAliases(t *testing.T, file string, opts Options, want string) {
	t.Helper()
	table, _ := readH5(t, file, opts)
	equal(t, "aliases", len(table.Aliases), table.Columns)
	equal(t, file, table.Features[1]+" "+table.Aliases[1], want)
}

func TestH5adAliases(t *testing.T) {
	checkAliases(t, "graph.h5ad", Options{}, "G1 ENSG00000000001")
	checkAliases(t, "graph.h5ad", Options{Drop: []string{"G0"}}, "G2 ENSG00000000002")
	checkAliases(t, "graph.h5ad", Options{Use: "raw"}, "ENSG00000000001 G1")
	table, _ := readH5(t, "dense.h5ad", Options{})
	equal(t, "aliases of a file with none", table.Aliases, nil)
}

func TestRangerAliases(t *testing.T) {
	checkAliases(t, "ranger2.h5", Options{}, "G1 IDG1")
	checkAliases(t, "ranger3-two.h5", optionsOf("--genome mouse"), "G5 IDG5")
}

func TestH5adRefusals(t *testing.T) {
	for _, c := range []struct {
		file string
		opts Options
		want string
	}{
		{"no-matrix.h5ad", Options{}, "has no matrix"},
		{"nan.h5ad", Options{}, "nan.h5ad X row 3, column 6 (counting from 1): NaN"},
		{"infinite.h5ad", Options{}, "column 1 (counting from 1): +Inf"},
		{"falling.h5ad", Options{}, "offset 3 is 1"},
		{"bad-code.h5ad", Options{}, "row 2 has the code 3, but there are 3 categories"},
		{"full.h5ad", Options{Use: "X_umap"}, `choose from "X", "layers/counts"`},
		{"graph.h5ad", Options{Use: "obsp/connectivities"}, `give --use "obsp/distances"`},
		{"full.h5ad", Options{Use: "obsm/words"}, `text in column "word"`},
		{"full.h5ad", Options{Use: "obsm/cube"}, "an array of 3 dimensions"},
		{"full.h5ad", Options{LabelColumns: []string{"leiden"}}, `choose from "type", "cluster"`},
		{"full.h5ad", Options{Drop: []string{"leiden"}}, "for --drop"},
		{"full.h5ad", optionsOf("--genome human"), "an AnnData file, to which --genome does not apply"},
	} {
		t.Run(c.file+" "+c.want, func(t *testing.T) {
			_, _, err := readString(c.file, h5Fixture(t, c.file), c.opts)
			refused(t, err, c.file, c.want)
		})
	}
	_, _, err := readString("cut.h5ad", h5Fixture(t, "csr.h5ad")[:5000], Options{})
	refused(t, err, "cut.h5ad is cut short")
}

func TestRangerRefusals(t *testing.T) {
	for _, c := range []struct {
		file string
		opts Options
		want string
	}{
		{"plain.h5", Options{}, `with ["table"], but neither AnnData nor`},
		{"ranger3.h5", Options{Use: "X"}, "a Cell Ranger file, to which --use does not apply"},
		{"ranger3.h5", Options{LabelColumns: []string{"leiden"}}, "give --labels a file"},
		{"ranger2-two.h5", Options{}, `2 genomes ("human", "mouse")`},
		{"ranger3-two.h5", Options{}, `2 genomes ("human", "mouse")`},
		{"ranger2.h5", optionsOf("--genome mouse"), `choose from "human"`},
	} {
		t.Run(c.file+" "+c.want, func(t *testing.T) {
			_, _, err := readString(c.file, h5Fixture(t, c.file), c.opts)
			refused(t, err, c.file, c.want)
		})
	}
}

// inspectH5 describes a fixture.
func inspectH5(t *testing.T, name string) *Contents {
	file, err := Open(t.Context(), "-", strings.NewReader(h5Fixture(t, name)), Options{})
	must(t, err)
	defer file.Close()
	c, err := file.Inspect(t.Context())
	must(t, err)
	return c
}

func TestInspectH5ad(t *testing.T) {
	c := inspectH5(t, "full.h5ad")
	equal(t, "format", c.Format, "an AnnData file")
	equal(t, "matrices", c.Matrices, []Matrix{
		{"X", 12, 7, "csr", false}, {"layers/counts", 12, 7, "csc", false}, {"raw", 12, 5, "csr", false},
		{"obsm/X_pca", 12, 3, "dense", true}, {"obsm/protein", 12, 2, "dense", false},
	})
	equal(t, "labels", c.Labels[:5], []LabelColumn{{"type", false, 3}, {"cluster", false, 2}, {"note", false, 0}, {"doublet", false, 0}, {"depth", true, 0}})
	equal(t, "matrices left out", len(c.Notes), 2)
	equal(t, "a graph", inspectH5(t, "graph.h5ad").Matrices[3], Matrix{"obsp/distances", 12, 12, "csr", false})
}

func TestInspectRanger(t *testing.T) {
	equal(t, "genomes", inspectH5(t, "ranger2-two.h5").Genomes, []Count{{"human", 7}, {"mouse", 7}})
	equal(t, "types", inspectH5(t, "ranger3.h5").FeatureTypes, []Count{{"Gene Expression", 5}, {"Antibody Capture", 2}})
}
