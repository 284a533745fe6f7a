package queue

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/sneq/sneq/internal/invalid"
)

const (
	streamName = "SNEQ_TASKS"
	taskPrefix = "sneq.task." // then POOL.JOB.INDEX

	// abandonedAge is when the server clears away the tasks and consumers of a pool that nobody serves.
	abandonedAge = 24 * time.Hour
	// fullReplicas is the fewest that keep a quorum when one node is lost.
	fullReplicas = 3
)

// JetStream's error codes that nats.go has no name for.
const (
	codeAccountFull     jetstream.ErrorCode = 10002
	codeNoPeers         jetstream.ErrorCode = 10005
	codeNoResources     jetstream.ErrorCode = 10023
	codeTooManyStreams  jetstream.ErrorCode = 10027
	codeNoMemory        jetstream.ErrorCode = 10028
	codeNoStorage       jetstream.ErrorCode = 10047
	codeMessageTooLarge jetstream.ErrorCode = 10054
	codeSubjectsTaken   jetstream.ErrorCode = 10065
	codeNotClustered    jetstream.ErrorCode = 10074
	codeNoTier          jetstream.ErrorCode = 10120
	codeStreamTooLarge  jetstream.ErrorCode = 10122
	codeIdleTooLong     jetstream.ErrorCode = 10153
)

// hasCode reports whether err is JetStream's answer, with one of the codes.
func hasCode(err error, codes ...jetstream.ErrorCode) bool {
	answer, ok := errors.AsType[*jetstream.APIError](err)
	return ok && slices.Contains(codes, answer.ErrorCode)
}

// baseStream has what all of sneq's streams share.
func baseStream() jetstream.StreamConfig {
	return jetstream.StreamConfig{
		Name:      streamName,
		Subjects:  []string{taskPrefix + ">"},
		Retention: jetstream.WorkQueuePolicy,
		Storage:   jetstream.MemoryStorage,
		MaxAge:    abandonedAge,
		// A task that is published again replaces itself.
		MaxMsgsPerSubject: 1,
	}
}

// streamChoices lists the streams of so many replicas that sneq can use, the best first.
//
// Each has a size, since some accounts require one, and since the server then sets that room aside or refuses at once.
// A full stream drops its oldest tasks, which are mostly running already. A job sends any others again.
func streamChoices(replicas int) (choices []jetstream.StreamConfig) {
	for _, size := range []int64{16 << 20, 1 << 20, 64 << 10} {
		for _, storage := range []jetstream.StorageType{jetstream.MemoryStorage, jetstream.FileStorage} {
			config := baseStream()
			config.Replicas, config.MaxBytes, config.Storage = replicas, size, storage
			config.Description = describeStream(replicas)
			choices = append(choices, config)
		}
	}
	return choices
}

// describeStream differs by replicas, so that a stream that an operator has lowered to one is none of sneq's choices.
func describeStream(replicas int) string {
	if replicas == fullReplicas {
		return "sneq's tasks"
	}
	return "sneq's tasks, on one replica until three can be had"
}

// createStream creates the best stream that the server allows, unless one exists. It has to ask, since
// an account cannot see the limits of the server itself, nor how many nodes there are.
func (c *Conn) createStream(ctx context.Context) (err error) {
	for _, replicas := range []int{fullReplicas, 1} {
		for _, config := range streamChoices(replicas) {
			err = c.offerStream(ctx, config)
			if hasCode(err, codeNotClustered, codeNoTier) {
				break
			}
			if !hasCode(err, codeAccountFull, codeNoPeers, codeNoResources, codeTooManyStreams,
				codeNoMemory, codeNoStorage, codeStreamTooLarge) {
				return explainStream(err)
			}
		}
	}
	return explainStream(err)
}

// offerStream succeeds if the stream is created, or exists with just this configuration. It changes none.
func (c *Conn) offerStream(ctx context.Context, config jetstream.StreamConfig) error {
	return c.api(ctx, func(ctx context.Context) error {
		_, err := c.js.CreateStream(ctx, config)
		return err
	})
}

func explainStream(err error) error {
	switch {
	case err == nil, errors.Is(err, jetstream.ErrStreamNameAlreadyInUse):
		return nil
	case hasCode(err, codeSubjectsTaken):
		return invalid.Errorf("another JetStream stream captures %s> (%w); name that stream %s, or give sneq an account of its own",
			taskPrefix, err, streamName)
	case hasCode(err, codeAccountFull, codeTooManyStreams, codeNoMemory, codeNoStorage, codeNoTier, codeStreamTooLarge):
		return invalid.Errorf("JetStream has no room for the stream %s (%w); allow the account one more stream, of 64 KiB or more",
			streamName, err)
	}
	return fmt.Errorf("create the JetStream stream %s: %w", streamName, err)
}
