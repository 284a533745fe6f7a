package queue

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/sneq/sneq/internal/invalid"
)

const outageAdvice = "check the server's log, the account's limits, and that most nodes of a cluster are up. If " + streamName +
	" is on one node that is down, bring that back, or delete the stream and sneq makes another"

// greet checks that JetStream answers.
func (c *Conn) greet(ctx context.Context) error {
	return c.persist(ctx, func() error {
		err := c.api(ctx, func(ctx context.Context) error {
			_, err := c.js.AccountInfo(ctx)
			return err
		})
		if errors.Is(err, jetstream.ErrJetStreamNotEnabled) || errors.Is(err, jetstream.ErrJetStreamNotEnabledForAccount) {
			return invalid.Errorf("NATS at %s offers no JetStream; start nats-server with -js, and enable JetStream for the account",
				c.hosts)
		}
		if err != nil {
			return fmt.Errorf("JetStream at %s does not answer: %w", c.hosts, err)
		}
		return nil
	})
}

// persist repeats a use of JetStream until it succeeds, its error matches invalid.Err, or it has failed for too long.
// A cluster that has just lost a node needs some seconds to elect new leaders.
func (c *Conn) persist(ctx context.Context, try func() error) error {
	for began, warned := time.Now(), false; ; warned = true {
		err := try()
		if err == nil || errors.Is(err, invalid.Err) || ctx.Err() != nil || c.nc.IsClosed() {
			return err
		}
		if time.Since(began) > c.timing.refused {
			return fmt.Errorf("%w; %s", err, outageAdvice)
		}
		if !warned {
			c.log.Warn("JetStream is not ready; trying again", "error", err)
		}
		sleep(ctx, c.timing.beat)
	}
}

// api makes one request to JetStream, and waits for the answer until the other side counts as gone.
// If the server forbade this very request, the error says so and matches invalid.Err.
func (c *Conn) api(ctx context.Context, request func(ctx context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, c.timing.lost)
	defer cancel()
	earlier := c.nc.LastError()
	err := request(ctx)
	if errors.Is(err, context.DeadlineExceeded) && !errors.Is(c.nc.LastError(), earlier) {
		return c.forbidden(err)
	}
	return err
}
