package dataset

import (
	"slices"
	"strings"
	"testing"
)

// checkRead holds any content to Read's contract: a refusal, or a consistent table.
func checkRead(t *testing.T, name, content string, opts Options) {
	table, rows, err := readString(name, content, opts)
	if err != nil {
		refused(t, err, name)
		return
	}
	equal(t, "Rows", table.Rows, int64(len(rows)))
	for _, row := range rows {
		if len(row) != table.Columns || len(row) == 0 || slices.ContainsFunc(row, func(v float64) bool { return !isFinite(v) }) {
			t.Fatalf("row %v in a table of %d columns", row, table.Columns)
		}
	}
	if table.IDs != nil {
		equal(t, "ids", len(table.IDs), len(rows))
	}
	for _, l := range table.Labels {
		equal(t, "codes", len(l.Codes), len(rows))
	}
}

func FuzzText(f *testing.F) {
	for i, seed := range []string{clean, cleanWith(",", ";", ".", ","), "sep=|\nTitle\n|a\n0|1\n", "# a b\n1 2\n", "a\tb\r\"x\"\t1\t2\r"} {
		f.Add(seed, uint8(i))
	}
	f.Fuzz(func(t *testing.T, content string, flags uint8) {
		checkRead(t, "t.csv", content, Options{Transpose: flags&1 != 0, Header: []string{"", "auto", "yes", "no"}[flags>>1&3]})
	})
}

func FuzzNPY(f *testing.F) {
	f.Add(npyFile("<f4", false, "(2, 2)", make([]byte, 16)), false)
	f.Add(npyFile(">i2", true, "(3, 1)", make([]byte, 6)), true)
	f.Fuzz(func(t *testing.T, content string, transpose bool) {
		checkRead(t, "t.npy", content, Options{Transpose: transpose})
	})
}

func FuzzLabels(f *testing.F) {
	f.Add("k\nT\nB\n\"T\"\n", false)
	f.Add("id,k\n007,T\nc,B\nNA,T\n", true)
	f.Fuzz(func(t *testing.T, content string, withIDs bool) {
		var ids []string
		if withIDs {
			ids = threeIDs
		}
		l, err := readLabels(t.Context(), "k.csv", strings.NewReader(content), 3, ids)
		if err != nil {
			refused(t, err, "k.csv")
			return
		}
		equal(t, "codes", len(l.Codes), 3)
	})
}
