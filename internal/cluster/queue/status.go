package queue

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/nats-io/nats.go"
)

// statusSubject is apart from discovery, so that a worker that takes no more work still answers.
const statusSubject = "sneq.status"

// Describe answers each Survey with the JSON of what describe returns, until the connection closes.
func (c *Conn) Describe(describe func() any) error {
	_, err := c.nc.Subscribe(statusSubject, func(msg *nats.Msg) {
		if answer, err := json.Marshal(describe()); err == nil {
			_ = msg.Respond(answer)
		}
	})
	return err
}

// Survey returns the descriptions that come within a second.
func (c *Conn) Survey(ctx context.Context) (descriptions [][]byte, err error) {
	answers, err := c.nc.SubscribeSync(c.nc.NewInbox())
	if err != nil {
		return nil, err
	}
	defer func() { _ = answers.Unsubscribe() }()
	window, cancel := context.WithTimeout(ctx, c.timing.beat)
	defer cancel()
	for err = c.nc.PublishRequest(statusSubject, answers.Subject, nil); err == nil; {
		var msg *nats.Msg
		msg, err = answers.NextMsgWithContext(window)
		if err == nil {
			descriptions = append(descriptions, msg.Data)
		}
	}
	// Silence must not pass for an idle cluster.
	if errors.Is(err, nats.ErrNoResponders) || window.Err() != nil {
		err = c.Check(ctx)
	}
	if err = c.forbidden(err); err != nil {
		return nil, fmt.Errorf("ask for the status: %w", err)
	}
	return descriptions, nil
}

// Check returns an error unless the server answers.
func (c *Conn) Check(ctx context.Context) error {
	if !c.nc.IsConnected() {
		return errors.New("not connected to NATS")
	}
	ctx, cancel := context.WithTimeout(ctx, c.timing.lost)
	defer cancel()
	if err := c.nc.FlushWithContext(ctx); err != nil {
		return fmt.Errorf("NATS does not answer: %w", err)
	}
	return nil
}
