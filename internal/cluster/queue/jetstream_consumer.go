package queue

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/sneq/sneq/internal/invalid"
)

func consumerName(pool string) string { return "pool-" + pool }

// ensure creates the stream and a pool's consumer, unless they exist. It reports whether someone else configured the consumer.
// Its error matches invalid.Err where trying again cannot help.
func (c *Conn) ensure(ctx context.Context, pool string) (foreign bool, err error) {
	info, err := c.createConsumer(ctx, pool)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		if err := c.createStream(ctx); err != nil {
			return false, err
		}
		info, err = c.createConsumer(ctx, pool)
	}
	answer, _ := errors.AsType[*jetstream.APIError](err)
	switch {
	case errors.Is(err, jetstream.ErrConsumerExists):
		return true, nil
	case errors.Is(err, jetstream.ErrMaximumConsumersLimit):
		return false, invalid.Errorf("JetStream has no room for the consumer %s (%w); raise the limit, or delete unused consumers of %s",
			consumerName(pool), err, streamName)
	case answer != nil && answer.Code == http.StatusBadRequest:
		return false, unfitStream("refuses a consumer of %s%s.> (%v)", taskPrefix, pool, err)
	case err != nil:
		return false, fmt.Errorf("create the JetStream consumer %s: %w", consumerName(pool), err)
	}
	// A consumer has as many replicas as its stream.
	if info.Cluster != nil && len(info.Cluster.Replicas) == 0 {
		c.replicate(ctx)
	} else {
		c.shortOfNodes.Store(false)
	}
	return false, nil
}

// createConsumer succeeds if the consumer is created, or exists with just this configuration. It changes none.
func (c *Conn) createConsumer(ctx context.Context, pool string) (info *jetstream.ConsumerInfo, err error) {
	// Deliveries are unlimited here. The coordinator counts them, because only it can
	// tell a worker's death from a task handed back, and end the job.
	config := jetstream.ConsumerConfig{
		Durable:           consumerName(pool),
		FilterSubject:     taskPrefix + pool + ".>",
		AckPolicy:         jetstream.AckExplicitPolicy,
		AckWait:           c.timing.ackWait,
		MaxAckPending:     -1,
		MaxWaiting:        1 << 16, // one for each worker
		InactiveThreshold: abandonedAge,
	}
	create := func(ctx context.Context) error {
		consumer, err := c.js.CreateConsumer(ctx, streamName, config)
		if err == nil {
			info = consumer.CachedInfo()
		}
		return err
	}
	err = c.api(ctx, create)
	if hasCode(err, codeIdleTooLong) {
		config.InactiveThreshold = 0 // which takes the stream's own limit
		err = c.api(ctx, create)
	}
	return info, err
}

// errPullRefused marks a consumer's refusal to hand out a task.
var errPullRefused = errors.New("the JetStream consumer refuses")

// pull waits for a task. It returns neither a task nor an error when the wait runs out.
//
// nats.go pulls only from a consumer that it has configured or looked up. The first would overwrite an operator's
// settings, and a worker's permissions do not allow the second.
func (c *Conn) pull(ctx context.Context, pool string) (*nats.Msg, error) {
	request, err := json.Marshal(struct {
		Batch     int           `json:"batch"`
		Expires   time.Duration `json:"expires"`
		Heartbeat time.Duration `json:"idle_heartbeat"`
	}{1, c.timing.lost, c.timing.beat})
	if err != nil {
		return nil, err
	}
	inbox, err := c.nc.SubscribeSync(c.nc.NewInbox())
	if err != nil {
		return nil, err
	}
	defer func() { _ = inbox.Unsubscribe() }()
	subject := jetstream.DefaultAPIPrefix + "CONSUMER.MSG.NEXT." + streamName + "." + consumerName(pool)
	if err := c.nc.PublishRequest(subject, inbox.Subject, request); err != nil {
		return nil, err
	}
	for {
		brief, cancel := context.WithTimeout(ctx, 2*c.timing.beat)
		msg, err := inbox.NextMsgWithContext(brief)
		cancel()
		if err != nil {
			return nil, err
		}
		switch msg.Header.Get("Status") {
		case "":
			return msg, nil
		case "100": // a heartbeat
		case "408":
			return nil, nil
		default:
			return nil, fmt.Errorf("%w: %s", errPullRefused, msg.Header.Get("Description"))
		}
	}
}
