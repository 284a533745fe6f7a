package mtx_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sneq/sneq/internal/format/dataset"
	. "github.com/sneq/sneq/internal/format/internal/formattest"
)

func TestFoldersOf10x(t *testing.T) {
	for features, names := range map[string]string{
		FeatureList:                  "[A B A-1 D]",
		"E1\tA\nE2\tB\nE3\tC\nE4\tD": "[A B C D]",
		"V1\nV2\nV3\nV4\n":           "[V1 V2 V3 V4]",
		strings.Replace(FeatureList, "Gene", "GENE", 1): "[A B A-1 D]",
		"1\n2\nNA\n4\n": "[1 2 NA 4]",
		"\ufeff\"x\"\r\n\"A\"\r\n\"B\"\r\n\"C\"\r\n\"D\"\r\n\r\n": "[A B C D]",
	} {
		for variant := range 8 {
			prefix, list, gz := []string{"", "GSM1_"}[variant&1], []string{"features", "genes"}[variant>>1&1],
				[]string{"", ".gz"}[variant>>2]
			var files []string
			for name, content := range map[string]string{"matrix.mtx": CountsMTX, list + ".tsv": features, "barcodes.tsv": BarcodeList} {
				if gz != "" {
					content = Gzipped(t, content)
				}
				files = append(files, prefix+name+gz, content)
			}
			folder := FolderOf(t, files...)
			for _, arg := range []string{folder, filepath.Join(folder, prefix+"matrix.mtx"+gz), filepath.Join(folder, "*")} {
				table, rows, err := ReadPaths(t, dataset.Options{}, arg)
				Must(t, err)
				Equal(t, "table", Summary(table, rows), fmt.Sprint("[AAAC-1 AAAG-1 AAAT-1] ", names, " [] ", Counts))
				Equal(t, "SingleCell", table.SingleCell, true)
			}
		}
	}
}

func TestAntibodiesAreLeftOutUnlessAskedFor(t *testing.T) {
	features := strings.Replace(FeatureList, "B\tGene Expression", "B\tAntibody Capture", 1)
	folder := FolderOf(t, "matrix.mtx", CountsMTX, "features.tsv", features, "barcodes.tsv", BarcodeList)
	for kinds, want := range map[string]string{
		"":                 "[A A-1 D] [[1 2 0] [0 0 0] [0 4 50]]",
		"Antibody Capture": "[B] [[0] [0] [3]]",
		"all":              fmt.Sprint("[A B A-1 D] ", Counts),
	} {
		table, rows, err := ReadPaths(t, dataset.Options{FeatureTypes: strings.FieldsFunc(kinds, func(rune) bool { return false })}, folder)
		Must(t, err)
		Equal(t, kinds, fmt.Sprint(table.Features, rows), want)
	}
}

func TestListsAreHeldToTheMatrix(t *testing.T) {
	_, rows, err := ReadPaths(t, dataset.Options{},
		FolderOf(t, "matrix.mtx", CountsFiles(t)["t.mtx"], "genes.tsv", FeatureList, "barcodes.tsv", BarcodeList))
	Must(t, err)
	Equal(t, "a matrix of cells by genes", rows, Counts)

	for _, barcodes := range []string{"\t0\n0\ta\n1\tb\n2\tc\n", "\"x\"\n\"1\"\t\"a\"\n\"2\"\t\"b\"\n\"3\"\t\"c\"\n", "0,a\n1,b\n2,c\n",
		"0\na\nb\nc\n"} {
		table, _, err := ReadPaths(t, dataset.Options{},
			FolderOf(t, "matrix.mtx", CountsMTX, "genes.tsv", FeatureList, "barcodes.tsv", barcodes))
		Must(t, err)
		Equal(t, barcodes, table.IDs, []string{"a", "b", "c"})
	}

	for says, files := range map[string][]string{
		"lists 4 barcodes":   {"features.tsv", FeatureList, "barcodes.tsv", BarcodeList + "AACA-1\n"},
		"lists 1 features":   {"features.tsv", "E1\n", "barcodes.tsv", BarcodeList},
		"barcodes.tsv; a 10": {"features.tsv", FeatureList},
	} {
		_, _, err := ReadPaths(t, dataset.Options{}, FolderOf(t, append(files, "matrix.mtx", CountsMTX)...))
		Refused(t, err, says)
	}
}

func TestFingerprintCoversTheLists(t *testing.T) {
	seen := map[string]bool{}
	for _, lists := range [][2]string{{FeatureList, BarcodeList}, {FeatureList + "\n", BarcodeList}, {FeatureList, BarcodeList + "\n"}} {
		folder := FolderOf(t, "matrix.mtx", CountsMTX, "features.tsv", lists[0], "barcodes.tsv", lists[1])
		_, fingerprint := Fingerprinted(t, filepath.Join(folder, "matrix.mtx"), dataset.Options{})
		seen[fingerprint] = true
	}
	Equal(t, "distinct fingerprints", len(seen), 3)
}

func Fuzz10xLists(f *testing.F) {
	f.Add(FeatureList, BarcodeList)
	f.Add("x\nA\nB\nC\nD\n", "barcode,k\na,1\nb,2\nc,3\n")
	f.Fuzz(func(t *testing.T, features, barcodes string) {
		src := SourceOf(t.Context(), "x/matrix.mtx", CountsMTX)
		src.Features, src.Barcodes = SourceOf(t.Context(), "x/features.tsv", features), SourceOf(t.Context(), "x/barcodes.tsv", barcodes)
		CheckSource(t, src, "x/", dataset.Options{})
	})
}
