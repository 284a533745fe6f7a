package queue

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/micro"
)

const (
	serviceName    = "sneq"
	serviceVersion = "1.0.0" // of this package's protocol
	peerKey        = "peer"  // the metadata entry that holds a Peer
)

// Peer describes a live worker. ID is new for each call of Serve, Host is its machine's name, and the rest is from its Service.
type Peer struct {
	ID      string            `json:"id"`
	Host    string            `json:"host,omitempty"`
	Pools   []string          `json:"pools"`
	Threads int               `json:"threads"`
	About   map[string]string `json:"about"`
	// Draining is set once the worker has been told to stop.
	Draining bool `json:"draining,omitempty"`
}

func (c *Conn) announce(p Peer) (micro.Service, error) {
	description, err := json.Marshal(p)
	if err != nil {
		return nil, err
	}
	c.peerID.Store(p.ID)
	return micro.AddService(c.nc, micro.Config{
		Name: serviceName, Version: serviceVersion, Metadata: map[string]string{peerKey: string(description)},
	})
}

// PeerID returns the ID by which coordinators know this connection's worker, or "" before it has one.
func (c *Conn) PeerID() string {
	id, _ := c.peerID.Load().(string)
	return id
}

// Peers returns the workers that answer within a moment, sorted by ID.
// While NATS is away it finds none, which is not an error.
func (c *Conn) Peers(ctx context.Context) ([]Peer, error) {
	if c.nc.IsReconnecting() {
		return nil, ctx.Err()
	}
	answers, err := c.nc.SubscribeSync(c.nc.NewInbox())
	if err != nil {
		return nil, fmt.Errorf("look for workers: %w", err)
	}
	defer func() { _ = answers.Unsubscribe() }()
	subject, err := micro.ControlSubject(micro.PingVerb, serviceName, "")
	if err == nil {
		err = c.nc.PublishRequest(subject, answers.Subject, nil)
	}
	if err != nil {
		return nil, fmt.Errorf("look for workers: %w", err)
	}

	// The server says at once if nobody listens, so the first answer is worth a long wait.
	first, cancel := context.WithTimeout(ctx, c.timing.lost)
	defer cancel()
	msg, err := answers.NextMsgWithContext(first)
	if err != nil || !sleep(ctx, c.timing.gather) {
		return nil, ctx.Err()
	}
	var peers []Peer
	for ; err == nil; msg, err = answers.NextMsg(0) {
		if peer, ok := peerIn(msg); ok {
			peers = append(peers, peer)
		}
	}
	slices.SortFunc(peers, func(a, b Peer) int { return strings.Compare(a.ID, b.ID) })
	return peers, nil
}

func peerIn(msg *nats.Msg) (peer Peer, ok bool) {
	var ping micro.Ping
	ok = json.Unmarshal(msg.Data, &ping) == nil && ping.Version == serviceVersion &&
		json.Unmarshal([]byte(ping.Metadata[peerKey]), &peer) == nil
	return peer, ok
}
