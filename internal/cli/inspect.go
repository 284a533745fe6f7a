package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/sneq/sneq/internal/format/dataset"
	"github.com/sneq/sneq/internal/format/load"
	"github.com/sneq/sneq/internal/invalid"
	"github.com/sneq/sneq/internal/job/output"
)

func newInspect() *cobra.Command {
	var (
		asJSON  bool
		options dataset.Options
	)
	cmd := &cobra.Command{
		Use:   "inspect FILE",
		Short: "List the matrices and label columns of a file",
		Long: `List what a file offers: matrices for --use, columns for --labels, genomes for
--genome and feature types for --feature-type.`,
		Example: "  sneq inspect pbmc.h5ad\n  sneq inspect filtered_feature_bc_matrix --json",
		Args:    named("FILE"),
		RunE: func(cmd *cobra.Command, args []string) error {
			contents, err := inspect(cmd, args, options)
			if err != nil {
				return err
			}
			if asJSON {
				return output.WriteJSON(cmd.OutOrStdout(), contents)
			}
			return writeContents(cmd.OutOrStdout(), contents)
		},
	}
	cmd.Flags().SortFlags = false
	cmd.Flags().BoolVar(&asJSON, "json", false, "write JSON")
	addLayoutFlags(cmd, &options)
	return cmd
}

func inspect(cmd *cobra.Command, args []string, options dataset.Options) (*dataset.Contents, error) {
	paths, err := load.Expand(cmd.Context(), args)
	if err != nil {
		return nil, err
	}
	if len(paths) > 1 {
		return nil, invalid.Errorf("%s holds %d inputs; name one, such as %s", args[0], len(paths), paths[0])
	}
	file, err := load.Open(cmd.Context(), paths[0], cmd.InOrStdin(), options)
	if err != nil {
		return nil, err
	}
	contents, err := file.Inspect(cmd.Context())
	return contents, errors.Join(err, file.Close())
}

func writeContents(w io.Writer, c *dataset.Contents) error {
	matrices := [][]string{{"matrix", "rows", "columns", "layout", "default"}}
	for _, m := range c.Matrices {
		isDefault := map[bool]string{true: "yes", false: "no"}[m.Default]
		matrices = append(matrices, []string{cmp.Or(printable(m.Name), "-"), fmt.Sprint(m.Rows), fmt.Sprint(m.Columns), m.Layout, isDefault})
	}
	labels := [][]string{{"label", "holds"}}
	for _, l := range c.Labels {
		holds := "text"
		if l.Numeric {
			holds = "numbers"
		} else if l.Levels > 0 {
			holds = fmt.Sprintf("%d distinct", l.Levels)
		}
		labels = append(labels, []string{printable(l.Name), holds})
	}
	var text strings.Builder
	fmt.Fprintln(&text, "This is "+c.Format+".")
	for _, note := range c.Notes {
		fmt.Fprintln(&text, "note:", note)
	}
	for _, table := range [][][]string{matrices, labels, countTable("genome", c.Genomes), countTable("feature type", c.FeatureTypes)} {
		if len(table) > 1 {
			text.WriteByte('\n')
			if err := writeTable(&text, table); err != nil {
				return err
			}
		}
	}
	_, err := io.WriteString(w, text.String())
	return err
}

func countTable(what string, counts []dataset.Count) [][]string {
	table := [][]string{{what, "features"}}
	for _, c := range counts {
		table = append(table, []string{printable(c.Name), strconv.Itoa(c.Features)})
	}
	return table
}

// printable quotes a file's text if a terminal would act on it.
func printable(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }) {
		return strconv.Quote(text)
	}
	return text
}
