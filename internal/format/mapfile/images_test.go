package mapfile_test

import (
	"bytes"
	"slices"
	"testing"

	"github.com/sneq/sneq/internal/format/dataset"
	"github.com/sneq/sneq/internal/format/mapfile"
)

func TestAMixturesImagesSurviveATable(t *testing.T) {
	images := []float32{1, 2, 0.75, -3, 4.5, 0.25, 5, 6, 1, 7e-9, -8, 1e-30}
	m := dataset.Map{Dims: 2, Y: []float32{1, 2, 5, 6},
		Annotations: dataset.Annotations{Labels: []dataset.Label{dataset.NewLabel("kind", []string{"a", "b"})}}}
	for _, name := range []string{"m.csv", "m.arrow", "m.parquet"} {
		var file bytes.Buffer
		if err := mapfile.Write(&file, name, m.WithImages(images)); err != nil {
			t.Fatal(err)
		}
		read, err := mapfile.Read(t.Context(), "-", &file)
		if err != nil {
			t.Fatal(err)
		}
		rest, got := read.CutImages()
		if !slices.Equal(got, images) || !slices.Equal(rest.Y, m.Y) || rest.Dims != 2 || len(rest.Labels) != 1 ||
			rest.Labels[0].Name != "kind" {
			t.Errorf("%s comes back as %+v, with the images %v", name, rest, got)
		}
	}
	if _, got := m.WithImages(nil).CutImages(); got != nil {
		t.Errorf("a plain map has the images %v", got)
	}
}
