package formattest

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/sneq/sneq/internal/format/dataset"
	"github.com/sneq/sneq/internal/format/mapfile"
)

// SampleMap has ids and labels that are awkward to write.
func SampleMap(rows int) dataset.Map {
	m := dataset.Map{Dims: 2, Annotations: dataset.Annotations{IDName: "cell"}}
	var kinds, clusters, shares []string
	for i := range rows {
		m.Y, m.IDs = append(m.Y, float32(i)/7, -1e-7), append(m.IDs, []string{"007", "@x", " a,\"b\"", "NA", "'q"}[i%5])
		kinds, clusters = append(kinds, []string{"=1+1", "T", "", "</script>"}[i%4]), append(clusters, fmt.Sprint(i%3))
		shares = append(shares, []string{"0.25", "", "-3"}[i%3])
	}
	m.Labels = []dataset.Label{dataset.NewLabel("+kind", kinds), dataset.NewLabel("cluster", clusters), dataset.NewLabel("a share", shares)}
	m.Labels[2].Numeric = true
	return m
}

// MapFile writes a map in the format that its name says.
func MapFile(t testing.TB, name string, m dataset.Map) string {
	var out bytes.Buffer
	Must(t, mapfile.Write(&out, name, m))
	return out.String()
}
