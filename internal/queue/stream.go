package queue

import (
	"context"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

const (
	streamName = "SNEQ_TASKS"
	taskPrefix = "sneq.task." // then POOL.JOB.INDEX
	jobPrefix  = "sneq.job."  // then JOB.INDEX.EVENT.PEER

	// litterAge is when the server clears away the tasks and consumers of a pool that nobody serves.
	litterAge = 24 * time.Hour
)

// What a worker tells the coordinator about a task. The answer is empty, answerDrop or answerPass.
const (
	eventStart  = "start"
	eventAlive  = "alive"
	eventReturn = "return" // handed back unfinished by a worker that is stopping
	eventResult = "result"
	eventError  = "error"

	answerDrop = "drop" // the task is no longer wanted
	answerPass = "pass" // the task is for another worker
)

// ensure creates the stream and a pool's consumer, unless they exist.
func (c *Conn) ensure(ctx context.Context, pool string) (jetstream.Consumer, error) {
	ctx, cancel := context.WithTimeout(ctx, c.timing.lost)
	defer cancel()
	stream, err := c.js.CreateOrUpdateStream(ctx, jetstream.StreamConfig{
		Name:      streamName,
		Subjects:  []string{taskPrefix + ">"},
		Retention: jetstream.WorkQueuePolicy,
		Storage:   jetstream.MemoryStorage,
		MaxAge:    litterAge,
		// A task that is published again replaces itself.
		MaxMsgsPerSubject: 1,
	})
	if err != nil {
		return nil, fmt.Errorf("create the JetStream stream %s: %w", streamName, err)
	}
	// Deliveries are unlimited here. The coordinator counts them, because only it can
	// tell a worker's death from a task handed back, and end the job.
	consumer, err := stream.CreateOrUpdateConsumer(ctx, jetstream.ConsumerConfig{
		Durable:           "pool-" + pool,
		FilterSubject:     taskPrefix + pool + ".>",
		AckPolicy:         jetstream.AckExplicitPolicy,
		AckWait:           c.timing.ackWait,
		MaxAckPending:     -1,
		MaxWaiting:        1 << 16, // one for each worker
		InactiveThreshold: litterAge,
	})
	if err != nil {
		return nil, fmt.Errorf("create the JetStream consumer for pool %s: %w", pool, err)
	}
	return consumer, nil
}
