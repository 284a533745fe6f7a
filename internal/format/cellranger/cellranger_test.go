package cellranger_test

import (
	"testing"

	"github.com/sneq/sneq/internal/format/dataset"
	. "github.com/sneq/sneq/internal/format/internal/formattest"
)

func TestSeveralGenomes(t *testing.T) {
	for _, file := range []string{"ranger2-two.h5", "ranger3-two.h5"} {
		human, want := ReadH5(t, file, OptionsOf("--genome human"))
		mouse, mouseRows := ReadH5(t, file, OptionsOf("--genome mouse"))
		for i := range want {
			want[i] = append(want[i], mouseRows[i]...)
		}
		for _, flag := range []string{"--genome all", "--genome mouse human", "--genome human mouse Human"} {
			table, rows := ReadH5(t, file, OptionsOf(flag))
			Equal(t, file+" "+flag, rows, want)
			Equal(t, "ids", table.IDs, human.IDs)
			Equal(t, "aliases", table.Aliases, append(human.Aliases, mouse.Aliases...))
		}
	}

	// The mouse's first barcode is the human's second, and its second is its own.
	_, human := ReadH5(t, "ranger2-apart.h5", OptionsOf("--genome human"))
	_, mouse := ReadH5(t, "ranger2-apart.h5", OptionsOf("--genome mouse"))
	table, rows := ReadH5(t, "ranger2-apart.h5", OptionsOf("--genome all"))
	none := make([]float64, 7)
	Equal(t, "the last id", table.IDs[12:], []string{"NEW-1"})
	Equal(t, "a human cell", rows[0], append(human[0], none...))
	Equal(t, "a cell in both", rows[1], append(human[1], mouse[0]...))
	Equal(t, "a mouse cell", rows[12], append(none, mouse[1]...))
}

func TestOneGenomeNameForAllGenes(t *testing.T) {
	_, want := ReadH5(t, "dense.h5ad", dataset.Options{})
	for _, opts := range []dataset.Options{{}, OptionsOf("--genome human")} {
		_, rows := ReadH5(t, "ranger3-one-name.h5", opts)
		Equal(t, "rows", rows, want)
	}
}

func TestRangerMatchesScanpy(t *testing.T) { MatchScverse(t, 4) }

func TestRangerAliases(t *testing.T) {
	CheckAliases(t, "ranger2.h5", dataset.Options{}, "G1 IDG1")
	CheckAliases(t, "ranger3-two.h5", OptionsOf("--genome mouse"), "G5 IDG5")
}

func TestRangerRefusals(t *testing.T) {
	for _, c := range []struct {
		file string
		opts dataset.Options
		want string
	}{
		{"plain.h5", dataset.Options{}, `with ["table"], but neither AnnData nor`},
		{"ranger3.h5", dataset.Options{Use: "X"}, "a Cell Ranger file, to which --use does not apply"},
		{"ranger3.h5", dataset.Options{LabelColumns: []string{"leiden"}}, "give --labels a file"},
		{"ranger2-two.h5", dataset.Options{}, `2 genomes ("human", "mouse")`},
		{"ranger3-two.h5", dataset.Options{}, `2 genomes ("human", "mouse")`},
		{"ranger2.h5", OptionsOf("--genome mouse"), `choose from "human"`},
	} {
		t.Run(c.file+" "+c.want, func(t *testing.T) {
			_, _, err := ReadString(c.file, H5Fixture(t, c.file), c.opts)
			Refused(t, err, c.file, c.want)
		})
	}
}

func TestInspectRanger(t *testing.T) {
	Equal(t, "genomes", InspectH5(t, "ranger2-two.h5").Genomes, []dataset.Count{{Name: "human", Features: 7}, {Name: "mouse", Features: 7}})
	Equal(t, "types", InspectH5(t, "ranger3.h5").FeatureTypes,
		[]dataset.Count{{Name: "Gene Expression", Features: 5}, {Name: "Antibody Capture", Features: 2}})
}
