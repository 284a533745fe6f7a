package sne

import (
	"context"

	"github.com/sneq/sneq/internal/cluster/monitor"
	"github.com/sneq/sneq/internal/cluster/queue"
	"github.com/sneq/sneq/internal/invalid"
)

// A ClusterStatus has the Jobs and Workers on a NATS server, oldest first. It marshals to the JSON of sneq status --json.
type ClusterStatus = monitor.Status

// Status asks the jobs and workers on the NATS server at a URL what they are doing.
func Status(ctx context.Context, url string, access NATSAccess) (ClusterStatus, error) {
	if url == "" {
		return ClusterStatus{}, invalid.Errorf("there is no server to ask; give --nats URL")
	}
	conn, err := queue.Config{URL: url, Access: access, Role: queue.Observer}.Connect(ctx)
	if err != nil {
		return ClusterStatus{}, err
	}
	defer conn.Close()
	return monitor.Survey(ctx, conn)
}
