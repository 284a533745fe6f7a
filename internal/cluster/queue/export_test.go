package queue

import (
	"context"
	"log/slog"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	Eager      = eagerBytes
	BatchBytes = batchBytes
	StreamName = streamName
	// Quick is the ackWait, lost and expire of ConnectQuick.
	Quick = 600 * time.Millisecond
)

// ConnectQuick connects with timeouts short enough to wait for in a test.
func ConnectQuick(ctx context.Context, url string) (*Conn, error) {
	return connect(ctx, url, slog.New(slog.DiscardHandler), timing{
		beat: 60 * time.Millisecond, lost: Quick, ackWait: Quick, expire: Quick, gather: 200 * time.Millisecond,
		server: Quick, refused: Quick,
	})
}

func (c *Conn) Limit() int                     { return c.limit() }
func (c *Conn) Piece() int                     { return c.piece() }
func (c *Conn) NATS() *nats.Conn               { return c.nc }
func (c *Conn) JetStream() jetstream.JetStream { return c.js }
