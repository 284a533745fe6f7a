package tenx_test

import (
	"slices"
	"testing"

	"github.com/sneq/sneq/internal/format/dataset"
	. "github.com/sneq/sneq/internal/format/internal/formattest"
	"github.com/sneq/sneq/internal/format/internal/tenx"
)

func TestChooseGenes(t *testing.T) {
	g := tenx.Features{
		Names:   []string{"A", "A", "A-1", "B", "CD3"},
		Types:   append(slices.Repeat([]string{tenx.GeneExpression}, 4), "Antibody Capture"),
		Genomes: []string{"hg19", "hg19", "hg19", "mm10", ""},
	}
	for _, c := range []struct {
		opts dataset.Options
		want []string
	}{
		{dataset.Options{Genomes: []string{"hg19"}}, []string{"A", "A-2", "A-1"}},
		{dataset.Options{Genomes: []string{"MM10"}, FeatureTypes: []string{"all"}}, []string{"B", "CD3"}},
		{dataset.Options{FeatureTypes: []string{"antibody capture"}}, []string{"CD3"}},
	} {
		var table dataset.Table
		_, err := g.Choose("f", c.opts, &table)
		Must(t, err)
		Equal(t, "features", table.Features, c.want)
	}
	for says, opts := range map[string]dataset.Options{
		"choose one with --genome":      {},
		`choose from "hg19", "mm10"`:    {Genomes: []string{"hg19", "rat"}},
		`choose from "Gene Expression"`: {FeatureTypes: []string{"Peaks"}},
	} {
		_, err := g.Choose("f", opts, &dataset.Table{})
		Refused(t, err, says)
	}
}
