package cli

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/sneq/sneq/pkg/sne"
)

func newStatus() *cobra.Command {
	var (
		url    string
		access sne.NATSAccess
		asJSON bool
	)
	cmd := &cobra.Command{
		Use:     "status --nats URL",
		Short:   "List the jobs and workers on a NATS server",
		Example: "  sneq status --nats nats://127.0.0.1:4222\n  sneq status --nats tls://broker:4222 --nats-creds status.creds --json",
		Args:    named(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			status, err := sne.Status(cmd.Context(), url, access)
			switch {
			case err != nil:
				return err
			case asJSON:
				return writeJSON(cmd.OutOrStdout(), status)
			}
			return writeStatus(cmd.OutOrStdout(), status)
		},
	}
	cmd.Flags().SortFlags = false
	addNATSFlags(cmd, &url, &access, "the NATS server's `URL`")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func writeStatus(w io.Writer, status sne.ClusterStatus) error {
	age := func(seconds int64) string { return (time.Duration(seconds) * time.Second).String() }
	jobs := [][]string{{"JOB", "HOST", "AGE", "STAGE", "PROGRESS", "WORKERS"}}
	for _, j := range status.Jobs {
		progress, workers := "-", strconv.Itoa(j.Workers)
		if j.Total > 0 {
			progress = fmt.Sprintf("%s %d/%d", j.Step, j.Done, j.Total)
		}
		if j.WaitsFor != "" {
			workers = "waits for " + j.WaitsFor
		}
		jobs = append(jobs, plain(j.Source, j.Host, age(j.Age), j.Stage, progress, workers))
	}
	workers := [][]string{{"WORKER", "HOST", "AGE", "STATE", "THREADS", "VERSION", "KERNELS", "STORE"}}
	for _, w := range status.Workers {
		kernels := strings.Join(w.Kernels, ",")
		workers = append(workers, plain(w.ID, w.Host, age(w.Age), w.State, strconv.Itoa(w.Threads), w.Version, kernels, w.Store))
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
