package cli

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/sneq/sneq/coordinator"
	"github.com/sneq/sneq/internal/job"
)

func bytesText(bytes int64) string { return humanize.Bytes(uint64(bytes)) }

// writeTable writes rows of cells as aligned columns, and then some lines.
func writeTable(w io.Writer, rows [][]string, lines ...string) error {
	var text strings.Builder
	columns := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		_, _ = fmt.Fprintln(columns, strings.Join(row, "\t"))
	}
	_ = columns.Flush() // a Builder cannot fail
	for _, line := range lines {
		text.WriteString(line + "\n")
	}
	_, err := io.WriteString(w, text.String())
	return err
}

// dryRun writes what a job would do, and starts no workers.
func (s *session) dryRun(cmd *cobra.Command, describe func() (coordinator.Job, error)) error {
	s.settings.NATS, s.settings.Workers = "", 0
	return s.run(cmd, describe, func(c coordinator.Config, j coordinator.Job) error {
		plan, err := coordinator.DryRun(cmd.Context(), c, j)
		if err != nil {
			return err
		}
		return writePlan(cmd.OutOrStdout(), plan, c.StoreLimit)
	})
}

func writePlan(w io.Writer, p *job.Plan, limit int64) error {
	rows := [][]string{{"STAGE", "PLAN", "DISK", "WHY"}}
	for _, s := range p.Stages {
		if s.Cached {
			rows = append(rows, []string{s.Name, "reuse", "-", "the store has it"})
		} else {
			rows = append(rows, []string{s.Name, "compute", bytesText(s.DiskBytes), s.Reason})
		}
	}
	lines := []string{"", fmt.Sprintf("%d rows × %d columns: about %s of memory in one process, and up to %s more disk with scratch.",
		p.Rows, p.Columns, bytesText(p.MemoryBytes), bytesText(p.DiskBytes))}
	if limit > 0 && p.DiskBytes > limit {
		lines = append(lines, fmt.Sprintf("The store is pruned to %s afterwards; raise --store-limit to keep every stage.", bytesText(limit)))
	}
	return writeTable(w, rows, lines...)
}
