package dataset

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

// readPaths reads what the arguments name, as a command would.
func readPaths(t testing.TB, opts Options, args ...string) (table *Table, rows [][]float64, err error) {
	paths, err := Expand(t.Context(), args)
	if err != nil {
		return nil, nil, err
	}
	var input Input
	if input, err = OpenAll(t.Context(), paths, nil, opts); err != nil {
		return nil, nil, err
	}
	defer input.Close()
	_, err = input.Fingerprint(t.Context())
	must(t, err)
	table, err = input.Read(t.Context(), collect(&rows), noProgress)
	return table, rows, err
}

func TestFoldersOf10x(t *testing.T) {
	for features, names := range map[string]string{
		featureList:                  "[A B A-1 D]",
		"E1\tA\nE2\tB\nE3\tC\nE4\tD": "[A B C D]",
		"V1\nV2\nV3\nV4\n":           "[V1 V2 V3 V4]",
		strings.Replace(featureList, "Gene", "GENE", 1): "[A B A-1 D]",
		"1\n2\nNA\n4\n": "[1 2 NA 4]",
		"\ufeff\"x\"\r\n\"A\"\r\n\"B\"\r\n\"C\"\r\n\"D\"\r\n\r\n": "[A B C D]",
	} {
		for variant := range 8 {
			prefix, list, gz := []string{"", "GSM1_"}[variant&1], []string{"features", "genes"}[variant>>1&1], []string{"", ".gz"}[variant>>2]
			var files []string
			for name, content := range map[string]string{"matrix.mtx": countsMTX, list + ".tsv": features, "barcodes.tsv": barcodeList} {
				if gz != "" {
					content = gzipped(t, content)
				}
				files = append(files, prefix+name+gz, content)
			}
			folder := folderOf(t, files...)
			for _, arg := range []string{folder, filepath.Join(folder, prefix+"matrix.mtx"+gz), filepath.Join(folder, "*")} {
				table, rows, err := readPaths(t, Options{}, arg)
				must(t, err)
				equal(t, "table", summary(table, rows), fmt.Sprint("[AAAC-1 AAAG-1 AAAT-1] ", names, " [] ", counts))
				equal(t, "SingleCell", table.SingleCell, true)
			}
		}
	}
}

func TestAntibodiesAreLeftOutUnlessAskedFor(t *testing.T) {
	features := strings.Replace(featureList, "B\tGene Expression", "B\tAntibody Capture", 1)
	folder := folderOf(t, "matrix.mtx", countsMTX, "features.tsv", features, "barcodes.tsv", barcodeList)
	for kinds, want := range map[string]string{
		"":                 "[A A-1 D] [[1 2 0] [0 0 0] [0 4 50]]",
		"Antibody Capture": "[B] [[0] [0] [3]]",
		"all":              fmt.Sprint("[A B A-1 D] ", counts),
	} {
		table, rows, err := readPaths(t, Options{FeatureTypes: strings.FieldsFunc(kinds, func(rune) bool { return false })}, folder)
		must(t, err)
		equal(t, kinds, fmt.Sprint(table.Features, rows), want)
	}
}

func TestListsAreHeldToTheMatrix(t *testing.T) {
	_, rows, err := readPaths(t, Options{}, folderOf(t, "matrix.mtx", countsFiles(t)["t.mtx"], "genes.tsv", featureList, "barcodes.tsv", barcodeList))
	must(t, err)
	equal(t, "a matrix of cells by genes", rows, counts)

	for _, barcodes := range []string{"\t0\n0\ta\n1\tb\n2\tc\n", "\"x\"\n\"1\"\t\"a\"\n\"2\"\t\"b\"\n\"3\"\t\"c\"\n", "0,a\n1,b\n2,c\n", "0\na\nb\nc\n"} {
		table, _, err := readPaths(t, Options{}, folderOf(t, "matrix.mtx", countsMTX, "genes.tsv", featureList, "barcodes.tsv", barcodes))
		must(t, err)
		equal(t, barcodes, table.IDs, []string{"a", "b", "c"})
	}

	for says, files := range map[string][]string{
		"lists 4 barcodes":   {"features.tsv", featureList, "barcodes.tsv", barcodeList + "AACA-1\n"},
		"lists 1 features":   {"features.tsv", "E1\n", "barcodes.tsv", barcodeList},
		"barcodes.tsv; a 10": {"features.tsv", featureList},
	} {
		_, _, err := readPaths(t, Options{}, folderOf(t, append(files, "matrix.mtx", countsMTX)...))
		refused(t, err, says)
	}
}

func TestFingerprintCoversTheLists(t *testing.T) {
	seen := map[string]bool{}
	for _, lists := range [][2]string{{featureList, barcodeList}, {featureList + "\n", barcodeList}, {featureList, barcodeList + "\n"}} {
		folder := folderOf(t, "matrix.mtx", countsMTX, "features.tsv", lists[0], "barcodes.tsv", lists[1])
		_, fingerprint := fingerprinted(t, filepath.Join(folder, "matrix.mtx"), Options{})
		seen[fingerprint] = true
	}
	equal(t, "distinct fingerprints", len(seen), 3)
}

func BenchmarkReadMTX(b *testing.B) {
	const genes, cells = 800, 2500
	content := fmt.Appendf([]byte(mtxBanner), "%d %d %d\n", 17*genes, cells, genes*cells)
	for e := range genes * cells {
		content = fmt.Appendf(content, "%d %d %d\n", 1+17*(e%genes), 1+e/genes, 1+e*e%7)
	}
	file := gzipped(b, string(content))
	b.SetBytes(int64(len(content)))
	for b.Loop() {
		_, err := readTable(sourceOf(b.Context(), "t.mtx.gz", file), Options{Transpose: true}, discard)
		must(b, err)
	}
}
