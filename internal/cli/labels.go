package cli

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sneq/sneq/internal/dataset"
	"github.com/sneq/sneq/internal/invalid"
	"github.com/sneq/sneq/internal/plot"
)

// labels joins the input's own ids and labels with what --labels names.
type labels struct {
	flag string
	file string // the flag, if it names a file
	dataset.Annotations
	colour plot.Labels
}

func (l *labels) add(cmd *cobra.Command) {
	cmd.Flags().StringVar(&l.flag, "labels", "", "colour by this `FILE|COLUMN` (default: the first text column after the ids)")
}

// prepare decides whether the flag is a file or a column, which the reader must then keep as a label.
func (l *labels) prepare(read *dataset.Options) error {
	info, err := os.Stat(l.flag)
	looksLikeFile := slices.Contains([]string{".txt", ".csv", ".tsv", ".npy", ".gz"}, strings.ToLower(filepath.Ext(l.flag)))
	switch {
	case err == nil && !info.IsDir():
		l.file = l.flag
	case err != nil && looksLikeFile:
		return invalid.Errorf("cannot read the label file: %w; check the path", err)
	case l.flag != "":
		read.LabelColumns = []string{l.flag}
	}
	return nil
}

// annotate runs before the costly stages, so that a bad label file is refused early.
func (l *labels) annotate(rows int, a dataset.Annotations) error {
	chosen := slices.IndexFunc(a.Labels, func(c dataset.Label) bool { return c.Name == l.flag })
	if chosen < 0 {
		chosen = max(slices.IndexFunc(a.Labels, func(c dataset.Label) bool { return strings.EqualFold(c.Name, l.flag) }), 0)
	}
	if l.file != "" {
		label, err := dataset.ReadLabels(l.file, rows, a.IDs)
		if err != nil {
			return err
		}
		chosen, a.Labels = len(a.Labels), append(a.Labels, label)
	}
	if l.Annotations = a; len(a.Labels) > 0 {
		l.colour = plot.Labels(a.Labels[chosen])
	}
	return nil
}
