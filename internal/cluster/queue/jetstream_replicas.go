package queue

import (
	"context"
	"errors"

	"github.com/nats-io/nats.go/jetstream"
)

// replicateBeats is how often a worker tries again to raise a stream for which the cluster has had too few nodes.
const replicateBeats = 15

// replicate raises a stream of one replica to three, if it is just as sneq made it: on a cluster that was short
// of nodes, or with the bare baseStream of the first release. It notes whether to try again later.
func (c *Conn) replicate(ctx context.Context) {
	config, own := c.ownSingleStream(ctx)
	if !own {
		return
	}
	config.Replicas, config.Description = fullReplicas, describeStream(fullReplicas)
	err := c.api(ctx, func(ctx context.Context) error {
		_, err := c.js.UpdateStream(ctx, config)
		return err
	})
	if err == nil {
		c.log.Info("raised the JetStream stream " + streamName + " from one replica to three")
	}
	c.shortOfNodes.Store(hasCode(err, codeNoPeers) || errors.Is(err, context.DeadlineExceeded))
}

// ownSingleStream returns the stream's configuration if that is one of sneq's with one replica.
// The server is the judge, because a worker's permissions do not let it read the configuration.
func (c *Conn) ownSingleStream(ctx context.Context) (config jetstream.StreamConfig, own bool) {
	for _, config := range append(streamChoices(1), baseStream()) {
		err := c.offerStream(ctx, config)
		if err == nil {
			return config, true
		}
		if _, answered := errors.AsType[*jetstream.APIError](err); !answered {
			return config, false
		}
	}
	c.shortOfNodes.Store(false)
	return config, false
}

// awaitNodes raises the stream once a missing node is back, so that it is safe before the next job. It returns when ctx ends.
func (c *Conn) awaitNodes(ctx context.Context, pool string) {
	for sleep(ctx, replicateBeats*c.timing.beat) {
		if c.shortOfNodes.Load() {
			_, _ = c.ensure(ctx, pool)
		}
	}
}
