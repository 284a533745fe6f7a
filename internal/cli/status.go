package cli

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/sneq/sneq/internal/cluster/monitor"
	"github.com/sneq/sneq/internal/cluster/queue"
	"github.com/sneq/sneq/internal/invalid"
	"github.com/sneq/sneq/internal/job/output"
)

func newStatus() *cobra.Command {
	var (
		url    string
		access queue.Access
		asJSON bool
	)
	cmd := &cobra.Command{
		Use:     "status --nats URL",
		Short:   "List the jobs and workers on a NATS server",
		Example: "  sneq status --nats nats://127.0.0.1:4222\n  sneq status --nats tls://broker:4222 --nats-creds status.creds --json",
		Args:    named(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if url == "" {
				return invalid.Errorf("there is no server to ask; give --nats URL")
			}
			conn, err := queue.Config{URL: url, Access: access, Role: queue.Observer}.Connect(cmd.Context())
			if err != nil {
				return err
			}
			defer conn.Close()
			status, err := monitor.Survey(cmd.Context(), conn)
			switch {
			case err != nil:
				return err
			case asJSON:
				return output.WriteJSON(cmd.OutOrStdout(), status)
			}
			return writeStatus(cmd.OutOrStdout(), status)
		},
	}
	cmd.Flags().SortFlags = false
	addNATSFlags(cmd, &url, &access, "the NATS server's `URL`")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func writeStatus(w io.Writer, status monitor.Status) error {
	age := func(p monitor.Process) string { return (time.Duration(p.Age) * time.Second).String() }
	jobs := [][]string{{"JOB", "HOST", "AGE", "STAGE", "PROGRESS", "WORKERS"}}
	for _, j := range status.Jobs {
		progress, workers := "-", strconv.Itoa(j.Workers)
		if j.Total > 0 {
			progress = fmt.Sprintf("%s %d/%d", j.Step, j.Done, j.Total)
		}
		if j.WaitsFor != "" {
			workers = "waits for " + j.WaitsFor
		}
		jobs = append(jobs, plain(j.Source, j.Host, age(j.Process), j.Stage, progress, workers))
	}
	workers := [][]string{{"WORKER", "HOST", "AGE", "STATE", "THREADS", "VERSION", "KERNELS", "STORE"}}
	for _, w := range status.Workers {
		workers = append(workers, plain(w.ID, w.Host, age(w.Process), w.State, strconv.Itoa(w.Threads), w.Version, strings.Join(w.Kernels, ","), w.Store))
	}
	section := func(rows [][]string, summary string) error {
		count := len(rows) - 1
		if count == 0 {
			rows = nil
		}
		return writeTable(w, rows, fmt.Sprintf(summary, count))
	}
	if err := section(jobs, "jobs: %d\n"); err != nil {
		return err
	}
	return section(workers, "workers: %d")
}

// plain spells out the tabs, line breaks and escapes in others' text, so that it cannot steer a terminal.
func plain(cells ...string) []string {
	for i, cell := range cells {
		quoted := strconv.QuoteToGraphic(cell)
		cells[i] = quoted[1 : len(quoted)-1]
	}
	return cells
}
