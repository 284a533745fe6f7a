package feature

import (
	"strings"
	"testing"
)

func TestWhatNamesAre(t *testing.T) {
	for names, want := range map[string][2]bool{ // barcodes, genes
		"AAACCTGAGAAACCAT-1 AAACCTGAGAAACCGC.1 ctrl_AAACATACAACCAC":                  {true, false},
		"human1_lib1_AACGATCC-TTGGCAAT human1_lib1_GATCATCC-TTGGCAAT":                {true, false},
		"aaacctgagaaaccat_1 Aaacctgagaaaccgc-1":                                      {true, false},
		"ACGTACGT TTGACCAA GGGGCCCC":                                                 {false, false}, // k-mers
		strings.Repeat("ACGT", 60):                                                   {false, false}, // an amplicon
		"ENSG00000010610.9 ENSMUSG00000023274 total":                                 {false, true},
		"Rpl13 Rps6 mt-Nd1 S100a8 Ccl5 Cxcl9 Col1a1 Slc2a1 Tmem119 Zfp36 Il7r":       {false, true},
		"CD3 CD4 CCR7 CXCR3 HLA-DR IL2 IL4 IL17A CCL4 Ki67 TCRgd CD45RA CD127 CD11c": {false, false},
	} {
		list := strings.Fields(names)
		if got := [2]bool{AreBarcodes(list), AreGenes(list)}; got != want {
			t.Errorf("%.50s: barcodes and genes are %v, want %v", names, got, want)
		}
	}
}
