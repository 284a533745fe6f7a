package mtx_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/johannesboyne/gofakes3"
	"github.com/johannesboyne/gofakes3/backend/s3mem"

	"github.com/sneq/sneq/internal/format/dataset"
	. "github.com/sneq/sneq/internal/format/internal/formattest"
	"github.com/sneq/sneq/internal/format/mtx"
	"github.com/sneq/sneq/internal/storage/store"
	"github.com/sneq/sneq/internal/testing/services"
)

const (
	cellsAsRows = MTXBanner + "3 4 5\n3 4 50\n1 1 1\n1 3 2\n3 2 3\n3 3 4\n"
	squareMTX   = MTXBanner + "3 3 2\n1 2 7\n3 3 1\n"
	symbols     = "A\nB\nC\nD\n"
	ensemblIDs  = "ENSG00000000001\nENSG00000000002\nENSG00000000003\nENSG00000000004\n"
	ownCells    = "AAAAAAAA\nAAAACCCC\nAAAAGGGG\n"
	otherCells  = "TTTTAAAA\nTTTTCCCC\nTTTTGGGG\n"
)

// filesOf takes NAME=KEY for each file, where the key stands for its content.
func filesOf(t testing.TB, spec string) (files []string) {
	contents := map[string]string{
		"10x": CountsMTX, "rows": cellsAsRows, "square": squareMTX, "other": strings.Replace(CountsMTX, " 50", " 9", 1),
		"genes": symbols, "ensembl": ensemblIDs, "genes3": "A\nB\nC\n", "genes2": "A\nB\n",
		"cells": ownCells, "others": otherCells, "cells2": "AAAAAAAA\nAAAACCCC\n",
		"words": "p\nq\nr\n", "map": "barcode,tsne1,tsne2\nx,1,2\ny,3,4\nz,5,6\n", "bytes": strings.Repeat("\x01", 99),
	}
	for file := range strings.FieldsSeq(spec) {
		name, key, _ := strings.Cut(file, "=")
		content := contents[key]
		if strings.HasSuffix(name, ".gz") {
			content = Gzipped(t, content)
		}
		files = append(files, name, content)
	}
	return files
}

// pairedFolders have the matrix first, and then its features and its cells.
var pairedFolders = map[string]string{
	"STARsolo":              "spliced.mtx=10x features.tsv=genes barcodes.tsv=cells",
	"STARsolo's multimaps":  "matrix.mtx=10x features.tsv=genes barcodes.tsv=cells UniqueAndMult-EM.mtx=other",
	"sample after the kind": "GSM1_matrix_a.mtx.gz=10x GSM1_features_a.tsv.gz=genes GSM1_barcodes_a.tsv.gz=cells",
	"shared features": "GSM1_a-matrix.mtx.gz=10x GSE1_features.tsv.gz=genes GSM1_a-barcodes.tsv.gz=cells " +
		"GSM2_b-barcodes.tsv.gz=others",
	"copies of features": "s3_matrix.mtx=10x s1_genes.tsv=genes s3_barcodes.tsv=cells s2_genes.tsv.gz=genes",
	"Parse":              "count_matrix.mtx=rows all_genes.csv=genes cell_metadata.csv=cells cells.csv=map",
	"kb": "cells_x_genes.mtx=rows cells_x_genes.genes.txt=genes cells_x_genes.barcodes.txt=cells " +
		"cells_x_genes.genes.names.txt=ensembl cells_x_genes.mature.mtx=rows",
	"alevin":                "quants_mat.mtx=rows quants_mat_cols.txt=genes quants_mat_rows.txt=cells",
	"by axis":               "E-1.counts.mtx=10x E-1.counts.mtx_rows=genes E-1.counts.mtx_cols=cells",
	"from R":                "counts.MTX=10x geneNames.csv=genes metadata.csv=cells marker_genes.txt=genes2",
	"kinds in the sample":   "T_cells_gene_counts.mtx=10x T_cells_genes.txt=genes T_cells_barcodes.txt=cells B_cells_barcodes.txt=others",
	"lists with more words": "counts.mtx=10x GSE1_genes.tsv=genes GSE1_barcodes.tsv=cells cells.txt=bytes",
	"another assay": "matrix.mtx=10x features.tsv=genes barcodes.tsv=cells adt.mtx=square adt_features.tsv=genes3 " +
		"adt_cells.tsv=others",
}

func checkPaired(t *testing.T, folder string, files []string) {
	for _, arg := range []string{folder, folder + files[0]} {
		table, rows, err := ReadPaths(t, dataset.Options{}, arg)
		Must(t, err)
		Equal(t, arg, Summary(table, rows), fmt.Sprint(strings.Fields(ownCells), " [A B C D] [] ", Counts))
		Equal(t, "SingleCell", table.SingleCell, true)
	}
	lists, err := mtx.Lists(t.Context(), []string{folder + files[0]})
	Must(t, err)
	Equal(t, "lists", lists, []string{folder + files[2], folder + files[4]})
}

func TestListsOfOtherNames(t *testing.T) {
	for name, spec := range pairedFolders {
		t.Run(name, func(t *testing.T) {
			files := filesOf(t, spec)
			checkPaired(t, FolderOf(t, files...)+string(filepath.Separator), files)
		})
	}
}

func TestListsOfOtherNamesOnS3(t *testing.T) {
	at := services.S3(t)
	bucket, err := store.Open(t.Context(), at)
	Must(t, err)
	for i, name := range []string{"STARsolo", "shared features", "Parse", "kb"} {
		files := filesOf(t, pairedFolders[name])
		for file := range slices.Chunk(append(files, "below/barcodes.tsv", otherCells), 2) {
			Must(t, bucket.Put(t.Context(), fmt.Sprintf("run%d/%s", i, file[0]), []byte(file[1])))
		}
		checkPaired(t, fmt.Sprintf("%s/run%d/", at, i), files)
	}
}

func TestListsInABucketThatMayNotBeListed(t *testing.T) {
	backend, objects := s3mem.New(), map[string]bool{}
	Must(t, backend.CreateBucket("lab"))
	for file := range slices.Chunk(filesOf(t, "a/spliced.mtx=10x a/features.tsv=genes a/barcodes.tsv=cells b/lone.mtx=rows"), 2) {
		_, err := backend.PutObject("lab", file[0], nil, strings.NewReader(file[1]), int64(len(file[1])), nil)
		Must(t, err)
		objects["/lab/"+file[0]] = true
	}
	fake := gofakes3.New(backend).Server()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !objects[r.URL.Path] {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		w.Header().Set("Last-Modified", "Mon, 02 Jan 2006 15:04:05 GMT")
		fake.ServeHTTP(w, r)
	}))
	defer server.Close()
	services.UseS3(t, server.URL, "test-key", "test-secret")
	for path, ids := range map[string]int{"a/spliced.mtx": 3, "b/lone.mtx": 0} {
		table, rows, err := ReadPaths(t, dataset.Options{}, "s3://lab/"+path)
		Must(t, err)
		Equal(t, path, []any{len(table.IDs), rows}, []any{ids, Counts})
	}
}

func TestSamplesInOneFolder(t *testing.T) {
	for _, spec := range []string{
		"m_s1.mtx=10x m_s1_2.mtx=other barcodes_m_s1.tsv=cells barcodes_m_s1_2.tsv=others GSE1_genes.tsv=genes",
		"a_1_2.mtx=10x a_2_1.mtx=other a_1_2.cells.txt=cells a_2_1.cells.txt=others genes.txt=genes",
		"s1_matrix.mtx=10x s2_counts.mtx=other s1_barcodes.tsv=cells s2_barcodes.tsv=others s1_genes.tsv=genes",
	} {
		folder := FolderOf(t, filesOf(t, spec)...)
		for _, arg := range []string{folder, filepath.Join(folder, "*")} {
			table, rows, err := ReadPaths(t, dataset.Options{}, arg)
			Must(t, err)
			Equal(t, spec, fmt.Sprint(table.IDs, rows[2][3], rows[5][3]), fmt.Sprint(strings.Fields(ownCells+otherCells), 50, 9))
		}
	}
}

func TestDoubtfulListsAreRefused(t *testing.T) {
	const starsolo = "features.tsv=genes barcodes.tsv=cells"
	for _, c := range []struct{ spec, arg, says string }{
		{"s2.mtx=10x s1_barcodes.tsv=cells genes.tsv=genes", "s2.mtx",
			"named for another sample; if it lists this one's cells, copy it to s2.barcodes.tsv"},
		{"s1_b.mtx=10x s1.mtx=10x s1_barcodes.tsv=cells genes.tsv=genes", "s1_b.mtx", "named for another sample"},
		{"s2_matrix.mtx=10x s2_genes.tsv=genes matrix.mtx=10x " + starsolo, "s2_matrix.mtx", "copy it to s2_barcodes.tsv"},
		{"s1.mtx=10x s2.mtx=10x s1_barcodes.tsv=cells genes.tsv=genes", ".", "named for another sample"},
		{"counts.mtx=10x s1_barcodes.tsv=cells s2_barcodes.tsv=others genes.tsv=genes", "counts.mtx",
			"both fit counts.mtx, and they differ"},
		{"s3_matrix.mtx=10x s3_barcodes.tsv=cells s1_genes.tsv=genes s2_genes.tsv=ensembl", ".", "s1_genes.tsv and s2_genes.tsv both fit"},
		{"spliced.mtx=10x unspliced.mtx=10x ambiguous.mtx=10x " + starsolo, ".", "of the same cells; name the one to map"},
		{"spliced.mtx=rows unspliced.mtx=rows spliced.barcodes.txt=cells unspliced.barcodes.txt=others genes.txt=genes", ".",
			"of the same cells"},
		{"spliced.mtx=10x features.tsv=genes", "spliced.mtx",
			"no list of barcodes fits it; put one at spliced.barcodes.tsv, or pass --transpose"},
		{"spliced.mtx=10x barcodes.tsv=cells", "spliced.mtx", "no list of features fits it"},
		{"a.mtx=rows a.genes.txt=genes a.barcodes.txt=cells2", "a.mtx", "a.barcodes.txt lists 2 barcodes"},
		{"a.mtx=rows a.genes.txt=genes a.barcodes.txt=bytes", "a.mtx", "a.barcodes.txt is not text"},
		{"a.mtx=rows b.mtx=rows genes.txt=genes a.barcodes.txt=cells2 b.barcodes.txt=cells2", ".", "no list of barcodes fits it"},
		{"a.mtx=square genes.txt=genes3 barcodes.txt=cells", "a.mtx", "pass --transpose if its columns are the cells"},
	} {
		t.Run(c.spec, func(t *testing.T) {
			t.Chdir(FolderOf(t, filesOf(t, c.spec)...))
			_, _, err := ReadPaths(t, dataset.Options{}, c.arg)
			Refused(t, err, c.says)
		})
	}
}

func TestWhichWayAMatrixLies(t *testing.T) {
	const asColumns, asRows = "[[0 0 0] [7 0 0] [0 0 1]]", "[[0 7 0] [0 0 0] [0 0 1]]"
	for _, c := range []struct {
		spec      string
		transpose bool
		want      string
	}{
		{"matrix.mtx=square genes.tsv=genes3 barcodes.tsv=cells", false, asColumns},
		{"a.mtx=square genes.txt=genes3 barcodes.txt=cells", true, asColumns},
		{"a.cells_x_genes.mtx=square genes.txt=genes3 barcodes.txt=cells", false, asRows},
		{"a.mtx=square a_cols.txt=genes3 a_rows.txt=cells", false, asRows},
		{"a.mtx=square a_rows.txt=genes3 a_cols.txt=cells", false, asColumns},
		{"spliced.mtx=10x features.tsv=genes barcodes.tsv=cells", true, fmt.Sprint(Counts)},
		{"UniqueAndMult-EM.mtx=10x matrix.mtx=other features.tsv=genes barcodes.tsv=cells", false, fmt.Sprint(Counts)},
	} {
		files := filesOf(t, c.spec)
		table, rows, err := ReadPaths(t, dataset.Options{Transpose: c.transpose}, filepath.Join(FolderOf(t, files...), files[0]))
		Must(t, err)
		Equal(t, c.spec, fmt.Sprint(table.IDs[0], rows), "AAAAAAAA"+c.want)
	}
	_, _, err := ReadPaths(t, dataset.Options{Transpose: true}, FolderOf(t, filesOf(t, pairedFolders["Parse"])...))
	Refused(t, err, "leave out --transpose")

	for spec, want := range map[string]string{
		"a.mtx=square genes.txt=genes3 barcodes.txt=cells": "3 " + asRows,
		"a.mtx=10x genes.txt=genes barcodes.txt=cells":     "0 [[1 0 0] [0 0 3] [2 0 4] [0 0 50]]",
	} {
		table, rows, err := ReadPaths(t, dataset.Options{Untransposed: true}, filepath.Join(FolderOf(t, filesOf(t, spec)...), "a.mtx"))
		Must(t, err)
		Equal(t, "ids and rows with --transpose=false", fmt.Sprint(len(table.IDs), rows), want)
	}
}

func TestListsThatLackALineOrAnExtension(t *testing.T) {
	lines := func(stem string, n int) (text string) {
		for i := range n {
			text += fmt.Sprintln(stem + fmt.Sprint(i))
		}
		return text
	}
	const matrix = MTXBanner + "40 30 1\n1 1 1\n"
	for genes, cells := range map[string]string{"genes": "barcodes", "counts.rownames": "counts.colnames"} {
		folder := FolderOf(t, "counts.mtx", matrix, genes, lines("ENSG000000001", 40), cells, lines("AAACCTGAGAAACCAT-", 30))
		table, _, err := ReadPaths(t, dataset.Options{}, filepath.Join(folder, "counts.mtx"))
		Must(t, err)
		Equal(t, cells, len(table.IDs), 30)
	}
	folder := FolderOf(t, "counts.mtx", matrix, "genes.txt", lines("Gn", 39), "barcodes.txt", lines("c", 29))
	_, _, err := ReadPaths(t, dataset.Options{}, filepath.Join(folder, "counts.mtx"))
	Refused(t, err, "lists 39 features")
}

func TestALoneMatrixStaysAlone(t *testing.T) {
	for spec, transpose := range map[string]bool{
		"X.mtx=rows labels.txt=words notes.txt=genes":                     false,
		"X.mtx=rows features.txt=genes metadata.csv=words":                false,
		"X.mtx=rows rows.txt=words cols.txt=genes":                        false,
		"X.mtx=rows genes.tsv=genes2 barcodes.tsv=cells2":                 false,
		"pca.mtx=rows matrix.mtx=10x genes.tsv=genes2 barcodes.tsv=cells": false,
		"graph.mtx=square barcodes.tsv=cells metadata.csv=words":          false,
		"s2.mtx=10x s1_barcodes.tsv=cells genes.tsv=genes":                true,
	} {
		files := filesOf(t, spec)
		table, rows, err := ReadPaths(t, dataset.Options{Transpose: transpose}, filepath.Join(FolderOf(t, files...), files[0]))
		Must(t, err)
		want, wantRows, err := ReadString("t.mtx", files[1], dataset.Options{Transpose: transpose})
		Must(t, err)
		Equal(t, spec, []any{table, rows}, []any{want, wantRows})
	}
}

func TestColumnsOfAFeatureList(t *testing.T) {
	const both = "[A B C D] [E1 E2 E3 E4]"
	lines := func(format string) (text string) {
		for i, symbol := range strings.Fields(symbols) {
			text += strings.NewReplacer("#", fmt.Sprint(i+1), "@", symbol).Replace(format) + "\n"
		}
		return text
	}
	for list, want := range map[string]string{
		lines("E#\t@\tGene Expression"):                             both,
		lines("E#\tGene Expression"):                                "[E1 E2 E3 E4] []",
		lines("#\t@\tGene Expression"):                              "[A B C D] []",
		"ENSEMBL\tSYMBOL\n" + lines("E#\t@"):                        both,
		"Kennung\tKürzel\n" + lines("E#\t@"):                        both,
		"gene_id,gene_name,genome\n" + lines("E#,@,hg38"):           both,
		"gene_id,biotype,gene_short_name\n" + lines("E#,coding,@"):  both,
		",gene_ids,feature_types\n" + lines("@,E#,Gene Expression"): both,
		",n_cells,mean\n" + lines("@,#,0.#"):                        "[A B C D] []",
		"gene_id,gene_name\nE1,A\nE2,\"B\t\"\nE3,C\nE4,D\n":         both,
		"# made by a tool\n" + lines("E#\t@"):                       both,
		"\"x\"\n" + lines(`"#" "@"`):                                "[A B C D] []",
		"x\n1 A\n2 B\n3 C\n4 D\n":                                   "[A B C D] []",
		"\"V1\" \"V2\"\n" + lines(`"#" "E#" "@"`):                   both,
		lines("@ antisense"):                                        "[A antisense B antisense C antisense D antisense] []",
		lines("chr1\t#00\t#50"):                                     "[chr1:100-150 chr1:200-250 chr1:300-350 chr1:400-450] []",
		lines("E#\t@\xe9"):                                          `[A\xE9 B\xE9 C\xE9 D\xE9] [E1 E2 E3 E4]`,
	} {
		table, rows, err := ReadPaths(t, dataset.Options{},
			FolderOf(t, "matrix.mtx", CountsMTX, "peaks.bed", list, "barcodes.tsv", ownCells))
		Must(t, err)
		Equal(t, list, fmt.Sprint(table.Features, table.Aliases, rows), fmt.Sprint(want, " ", Counts))
	}

	const mixed = "gene_id,gene_name,genome\n1,A,hg38\n2,B,mm10\n3,C,hg38\n4,D,mm10\n"
	table, _, err := ReadPaths(t, OptionsOf("--genome mm10"), FolderOf(t, "m.mtx", CountsMTX, "genes.csv", mixed, "cells.csv", ownCells))
	Must(t, err)
	Equal(t, "one genome", table.Features, []string{"B", "D"})
}

func TestColumnsOfACellList(t *testing.T) {
	const parse = "bc_wells,sample,depth\n01_01,s0,1.5\n01_02,s1,2\n02_01,s0,3\n"
	for _, c := range []struct {
		list string
		opts dataset.Options
		want string
	}{
		{parse, dataset.Options{}, "bc_wells[01_01 01_02 02_01] [A B C D] [sample=s0|s1|s0 depth=1.5|2|3] []"},
		{parse, dataset.Options{IDColumn: "depth", Drop: []string{"sample"}}, "depth[1.5 2 3] [A B C D] [bc_wells=01_01|01_02|02_01] []"},
		{parse, dataset.Options{Keep: []string{"A,C"}, Drop: []string{"d*h"}}, "bc_wells[01_01 01_02 02_01] [A C] [sample=s0|s1|s0] []"},
		{"batch,well\nT,a\nT,b\nB,c\n", dataset.Options{LabelColumns: []string{"batch"}}, "well[a b c] [A B C D] [batch=T|T|B] []"},
		{"\"kind\"\n\"a\" \"T\"\n\"b\" \"T\"\n\"c\" \"B\"\n", dataset.Options{}, "barcode[a b c] [A B C D] [kind=T|T|B] []"},
		{"\"x\"\n\"1\" \"a\"\n\"2\" \"b\"\n\"3\" \"c\"\n", dataset.Options{}, "barcode[a b c] [A B C D] [] []"},
		{"Zellen\n" + ownCells, dataset.Options{}, "barcode[AAAAAAAA AAAACCCC AAAAGGGG] [A B C D] [] []"},
	} {
		table, _, err := ReadPaths(t, c.opts, FolderOf(t, "matrix.mtx", CountsMTX, "genes.tsv", symbols, "barcodes.tsv", c.list))
		Must(t, err)
		Equal(t, c.list, table.IDName+Summary(table, nil), c.want)
	}
	for list, says := range map[string]string{
		"barcode\nAAAAAAAA\nAAAACCCC\n": "barcodes.tsv is a header",
		ownCells + "AAAATTTT\n":         "barcodes.tsv is a header, remove it",
	} {
		_, _, err := ReadPaths(t, dataset.Options{}, FolderOf(t, "matrix.mtx", CountsMTX, "genes.tsv", symbols, "barcodes.tsv", list))
		Refused(t, err, says)
	}
}

func TestFingerprintCoversListsOfOtherNames(t *testing.T) {
	seen := map[string]bool{}
	for _, spec := range []string{
		"a.mtx=square",
		"a.mtx=square a_cols.txt=genes3 a_rows.txt=cells",
		"a.mtx=square a_cols.txt=genes3 a_rows.txt=others",
		"a.mtx=square a_cols.txt=words a_rows.txt=cells",
		"a.mtx=square a_rows.txt=genes3 a_cols.txt=cells",
	} {
		_, fingerprint := Fingerprinted(t, filepath.Join(FolderOf(t, filesOf(t, spec)...), "a.mtx"), dataset.Options{})
		seen[fingerprint] = true
	}
	Equal(t, "distinct fingerprints", len(seen), 5)
}
