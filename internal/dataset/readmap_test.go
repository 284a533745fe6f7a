package dataset

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
)

func sampleMap(rows int) Map {
	m := Map{Dims: 2, Annotations: Annotations{IDName: "cell"}}
	var kinds, clusters, shares []string
	for i := range rows {
		m.Y, m.IDs = append(m.Y, float32(i)/7, -1e-7), append(m.IDs, []string{"007", "@x", " a,\"b\"", "NA", "'q"}[i%5])
		kinds, clusters = append(kinds, []string{"=1+1", "T", "", "</script>"}[i%4]), append(clusters, fmt.Sprint(i%3))
		shares = append(shares, []string{"0.25", "", "-3"}[i%3])
	}
	m.Labels = []Label{NewLabel("+kind", kinds), NewLabel("cluster", clusters), NewLabel("a share", shares)}
	m.Labels[2].Numeric = true
	return m
}

func mapFile(t testing.TB, name string, m Map) string {
	var out bytes.Buffer
	must(t, WriteMap(&out, name, m))
	return out.String()
}

func TestMapsComeBack(t *testing.T) {
	for _, want := range []Map{sampleMap(writeBatchRows + 3), {Dims: 1, Y: []float32{3, 4}}} {
		for _, name := range []string{"m.csv", "m.tsv.gz", "m.arrow", "m.parquet", "m.npy"} {
			got, err := ReadMap(t.Context(), "-", strings.NewReader(mapFile(t, name, want)))
			must(t, err)
			if name == "m.npy" {
				want.Annotations = Annotations{}
			}
			if fmt.Sprint(got) != fmt.Sprint(want) {
				t.Errorf("%s came back as another map, of %d values and %d labels", name, len(got.Y), len(got.Labels))
			}
		}
	}
}

func TestOtherFilesAreNotMaps(t *testing.T) {
	for content, says := range map[string]string{
		clean:                  "no column tsne1",
		"":                     "no column tsne1",
		"tsne1,tsne2\n":        "no rows",
		"tsne1,tsne2\n1,NaN\n": "line 2, column tsne2",
		"tsne1,tsne2\n1\n":     "line 2 has 1 cells",
	} {
		_, err := ReadMap(t.Context(), "-", strings.NewReader(content))
		refused(t, err, "standard input", says)
	}
}
