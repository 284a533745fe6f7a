package queue

import (
	"context"
	"net"

	"github.com/nats-io/nats-server/v2/server"
)

// A Link makes connections to a server without the network. So a test can harm messages, and run on a fake clock.
type Link interface {
	InProcessConn() (net.Conn, error)
}

type linkKey struct{}

// WithLink returns a context under which Connect uses link, whatever the URL.
func WithLink(ctx context.Context, link Link) context.Context {
	return context.WithValue(ctx, linkKey{}, link)
}

// StartLinkedBroker starts a broker that listens nowhere, and is reached as a Link.
func StartLinkedBroker() (*Broker, error) {
	return startBroker(server.Options{DontListen: true, JetStream: true})
}

// InProcessConn implements Link.
func (b *Broker) InProcessConn() (net.Conn, error) { return b.server.InProcessConn() }
