package cli

import (
	"cmp"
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
	s.planOnly = true
	return s.run(cmd, describe, func(c coordinator.Config, j coordinator.Job) error {
		plan, err := coordinator.DryRun(cmd.Context(), c, j)
		if plan == nil {
			return err
		}
		if err != nil && s.memory.bytes == nil { // the plan may be for another machine
			s.log.Warn(err.Error())
			err = nil
		}
		return cmp.Or(err, writePlan(cmd.OutOrStdout(), plan, c))
	})
}

func writePlan(w io.Writer, p *job.Plan, c coordinator.Config) error {
	rows := [][]string{{"STAGE", "PLAN", "DISK", "WHY"}}
	for _, s := range p.Stages {
		if s.Cached {
			rows = append(rows, []string{s.Name, "reuse", "-", "the store has it"})
		} else {
			rows = append(rows, []string{s.Name, "compute", bytesText(s.DiskBytes), s.Reason})
		}
	}
	process := "one process"
	if c.Memory.Remote {
		process = "the coordinator"
	}
	lines := []string{"", fmt.Sprintf("%d rows × %d columns: about %s of memory in %s, and up to %s more disk with scratch.",
		p.Rows, p.Columns, bytesText(p.MemoryBytes), process, bytesText(p.DiskBytes)),
		fmt.Sprintf("The least that it can keep to is --memory %s.", strings.ReplaceAll(bytesText(p.LeastMemoryBytes), " ", ""))}
	if limit := c.StoreLimit; limit > 0 && p.DiskBytes > limit {
		lines = append(lines, fmt.Sprintf("The store is pruned to %s afterwards; raise --store-limit to keep every stage.", bytesText(limit)))
	}
	return writeTable(w, rows, lines...)
}
