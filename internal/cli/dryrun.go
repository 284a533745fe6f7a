package cli

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sneq/sneq/pkg/sne"
)

// plan writes what the job would do.
func (e *embed) plan(cmd *cobra.Command) error {
	plan, err := sne.DryRunFiles(cmd.Context(), e.in, e.out, e.options)
	if plan == nil {
		return err
	}
	if err != nil && e.memory.bytes == nil { // the plan may be for another machine
		e.options.Log.Warn(err.Error())
		err = nil
	}
	return cmp.Or(err, writePlan(cmd.OutOrStdout(), plan, e.options))
}

func writePlan(w io.Writer, p *sne.Plan, o sne.Options) error {
	rows := [][]string{{"STAGE", "PLAN", "DISK", "WHY"}}
	for _, s := range p.Stages {
		if s.Cached {
			rows = append(rows, []string{s.Name, "reuse", "-", "the store has it"})
		} else {
			rows = append(rows, []string{s.Name, "compute", bytesText(s.DiskBytes), s.Reason})
		}
	}
	process := "one process"
	if o.NATS != "" {
		process = "the coordinator"
	}
	lines := []string{"", fmt.Sprintf("%d rows × %d columns: about %s of memory in %s, and up to %s more disk with scratch.",
		p.Rows, p.Columns, bytesText(p.MemoryBytes), process, bytesText(p.DiskBytes)),
		fmt.Sprintf("The least that it can keep to is --memory %s.", strings.ReplaceAll(bytesText(p.LeastMemoryBytes), " ", ""))}
	if limit := o.StoreLimit; limit > 0 && p.DiskBytes > limit {
		lines = append(lines, fmt.Sprintf("The store is pruned to %s afterwards; raise --store-limit to keep every stage.",
			bytesText(limit)))
	}
	return writeTable(w, rows, lines...)
}
