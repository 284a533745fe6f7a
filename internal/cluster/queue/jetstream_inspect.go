package queue

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/sneq/sneq/internal/invalid"
)

// prepare readies the stream and consumer for a pool's first tasks. It refuses those of
// an operator's that would swallow them, which would otherwise look like a job that hangs.
func (c *Conn) prepare(ctx context.Context, pool string) error {
	if _, done := c.prepared.Load(pool); done {
		return nil
	}
	foreign, err := c.ensure(ctx, pool)
	if err != nil {
		return err
	}
	if err := c.inspectStream(ctx, pool); err != nil {
		return err
	}
	if foreign {
		if err := c.inspectConsumer(ctx, pool); err != nil {
			return err
		}
	}
	c.prepared.Store(pool, true)
	return nil
}

func (c *Conn) inspectStream(ctx context.Context, pool string) error {
	var stream jetstream.Stream
	err := c.api(ctx, func(ctx context.Context) (err error) {
		stream, err = c.js.Stream(ctx, streamName)
		return err
	})
	if err != nil {
		return fmt.Errorf("look at the JetStream stream %s: %w", streamName, err)
	}
	info := stream.CachedInfo()
	config, transform := info.Config, info.Config.SubjectTransform
	switch {
	case !coversPool(config.Subjects, pool):
		return unfitStream("has the subjects %q, and tasks go to %s>", config.Subjects, taskPrefix)
	case config.Sealed:
		return unfitStream("is sealed")
	case config.NoAck:
		return unfitStream("does not acknowledge what is published")
	case transform != nil && (transform.Source == "" || coversPool([]string{transform.Source}, pool)):
		return unfitStream("rewrites the subjects of tasks")
	}
	if config.Replicas < fullReplicas && info.Cluster != nil && info.Cluster.Name != "" {
		c.log.Warn("the JetStream stream "+streamName+" has fewer than three replicas, so jobs stop while a node that holds it is down",
			"replicas", config.Replicas)
	}
	return nil
}

// inspectConsumer trusts a consumer that it may not look at.
func (c *Conn) inspectConsumer(ctx context.Context, pool string) error {
	var consumer jetstream.Consumer
	name := consumerName(pool)
	err := c.api(ctx, func(ctx context.Context) (err error) {
		consumer, err = c.js.Consumer(ctx, streamName, name)
		return err
	})
	fault := ""
	switch {
	case errors.Is(err, invalid.Err):
		return nil
	case errors.Is(err, jetstream.ErrNotPullConsumer):
		fault = "pushes its messages, and workers pull"
	case err != nil:
		return fmt.Errorf("look at the JetStream consumer %s: %w", name, err)
	default:
		fault = consumerFault(consumer.CachedInfo(), pool, c.timing.lost)
	}
	if fault != "" {
		return invalid.Errorf("the JetStream consumer %s of %s %s; change it, or delete it and sneq makes its own", name, streamName, fault)
	}
	return nil
}

// consumerFault says why a consumer cannot serve pulls that wait so long, or returns "".
func consumerFault(info *jetstream.ConsumerInfo, pool string, wait time.Duration) string {
	config, filters := info.Config, info.Config.FilterSubjects
	if config.FilterSubject != "" {
		filters = []string{config.FilterSubject}
	}
	switch {
	case len(filters) > 0 && !coversPool(filters, pool):
		return fmt.Sprintf("takes only %q, and the tasks go to %s%s.>", filters, taskPrefix, pool)
	case config.HeadersOnly:
		return "delivers only headers"
	case len(config.PriorityGroups) > 0:
		return "serves only priority groups"
	case config.MaxRequestExpires > 0 && config.MaxRequestExpires < wait:
		return fmt.Sprintf("lets a worker wait %v, and it waits %v", config.MaxRequestExpires, wait)
	case info.Paused:
		return "is paused"
	}
	return ""
}

func coversPool(patterns []string, pool string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		return server.SubjectMatchesFilter(taskPrefix+pool+".JOB.0", pattern)
	})
}

func unfitStream(format string, args ...any) error {
	return invalid.Errorf("the JetStream stream %s %s; change it, or delete it and sneq makes its own",
		streamName, fmt.Sprintf(format, args...))
}
