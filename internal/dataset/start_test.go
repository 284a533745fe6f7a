package dataset

import (
	"fmt"
	"path/filepath"
	"testing"
)

func readStart(t *testing.T, name, content string) (*Table, [][]float64) {
	t.Helper()
	f, err := Open(t.Context(), filepath.Join(folderOf(t, name, content), name), nil, Options{})
	must(t, err)
	defer f.Close()
	_, err = f.Fingerprint(t.Context())
	must(t, err)
	var rows [][]float64
	table, err := Start{f}.Read(t.Context(), collect(&rows), noProgress)
	must(t, err)
	return table, rows
}

func TestEveryMapIsAStart(t *testing.T) {
	labels := []Label{
		NewLabel("=kind", []string{"=1+1", "", "7"}), NewLabel("share", []string{"0.5", "", "NaN"}), NewLabel("tsne3", []string{"1", "2", "3"}),
		NewLabel("barcode", []string{"p", "q", "r"}), NewLabel("n_counts", []string{"1e30", "2", "3"}),
	}
	for _, ids := range [][]string{{"=a", "-b+c", "@d"}, {"10", "007", "1.5"}, {"#a", " b ", "c,\"d\"\ne"}} {
		m := Map{Dims: 2, Y: []float32{1, 2, 3, 4, 5, 6}, Annotations: Annotations{IDName: "event", IDs: ids, Labels: labels}}
		for _, name := range []string{"m.csv", "m.tsv.gz", "m.parquet", "m.arrow"} {
			table, rows := readStart(t, name, mapFile(t, name, m))
			equal(t, name, fmt.Sprintf("%q %v", table.IDs, rows), fmt.Sprintf("%q [[1 2] [3 4] [5 6]]", ids))
		}
	}
}

func TestAnotherProgramsStartKeepsItsIDs(t *testing.T) {
	for _, content := range []string{
		"tsne1,tsne2,id\n1,2,a\n3,4,b\n",
		"id,name,tsne1,tsne2\na,p,1,2\nb,q,3,4\n",
		"id,x,y\na,1,2\nb,3,4\n",
	} {
		table, rows := readStart(t, "start.csv", content)
		equal(t, content, fmt.Sprint(table.IDs, rows), "[a b] [[1 2] [3 4]]")
	}
}
