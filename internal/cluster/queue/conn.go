package queue

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/semaphore"

	"github.com/sneq/sneq/internal/invalid"
)

// timing holds every interval of the protocol.
type timing struct {
	beat    time.Duration // between signs of life, checks and retries
	lost    time.Duration // of silence before the other side counts as gone
	ackWait time.Duration // before a dead worker's task goes to another
	expire  time.Duration // before a worker drops work that nobody asks after
	refused time.Duration // of failures from a reachable JetStream before a job gives up
	gather  time.Duration // for more workers to answer discovery, after the first
}

var defaultTiming = timing{
	beat: time.Second, lost: 5 * time.Second, ackWait: 8 * time.Second,
	expire: 15 * time.Second, refused: time.Minute, gather: 150 * time.Millisecond,
}

// Conn is a connection to NATS, safe for concurrent use.
type Conn struct {
	nc       *nats.Conn
	js       jetstream.JetStream
	hosts    string // of the servers, without credentials
	log      *slog.Logger
	timing   timing
	inFlight *semaphore.Weighted // bytes, over all calls
	links    links
	peerID   atomic.Value // a string, once Serve has announced the worker
	prepared sync.Map     // the pools whose stream and consumer have been inspected
	// shortOfNodes is set while the stream is sneq's own, and waits for a cluster's nodes to get its replicas.
	shortOfNodes atomic.Bool
}

// Connect is Access.Connect for a coordinator that needs no more than the URL holds.
func Connect(ctx context.Context, url string, log *slog.Logger) (*Conn, error) {
	return Access{}.Connect(ctx, Coordinator, url, log)
}

// Connect connects to the servers in url, a comma-separated list, and from then on reconnects for ever.
// A malformed URL, refused credentials, an untrusted certificate and a server without JetStream match
// invalid.Err. Neither errors nor the log, which may be nil, show credentials.
func (a Access) Connect(ctx context.Context, role Role, url string, log *slog.Logger) (*Conn, error) {
	access, err := a.options(url)
	if err != nil {
		return nil, err
	}
	return connect(ctx, url, cmp.Or(log, slog.New(slog.DiscardHandler)), defaultTiming, append(access, role.options()...)...)
}

func connect(ctx context.Context, url string, log *slog.Logger, t timing, more ...nats.Option) (*Conn, error) {
	hosts, err := hostsOf(url)
	if err != nil {
		return nil, err
	}
	nc, err := dial(ctx, url, append(options(log.With("server", hosts), t), more...))
	if err != nil {
		return nil, cmp.Or(ctx.Err(), explain(hosts, err))
	}
	c := &Conn{nc: nc, hosts: hosts, log: log, timing: t, inFlight: semaphore.NewWeighted(connBytes)}
	c.links.peers = map[string]*linkState{}
	c.js, err = jetstream.New(nc, jetstream.WithDefaultTimeout(t.lost))
	if err == nil {
		err = c.greet(ctx)
	}
	if err != nil {
		nc.Close()
		return nil, err
	}
	return c, nil
}

// forbidden returns the server's complaint about permissions if it has made one, and otherwise err.
// The server does not answer what it forbids, so the request itself only runs out of time.
func (c *Conn) forbidden(err error) error {
	if last := c.nc.LastError(); errors.Is(last, nats.ErrPermissionViolation) {
		return invalid.Errorf("%w; allow this user the subjects that docs/operations.md lists", last)
	}
	return err
}

// hostsOf checks a list of server URLs, and returns it without schemes and credentials.
func hostsOf(list string) (string, error) {
	var hosts []string
	for address := range strings.SplitSeq(list, ",") {
		if address = strings.TrimSpace(address); !strings.Contains(address, "://") {
			address = "nats://" + address
		}
		u, err := url.Parse(address)
		if err != nil || u.Hostname() == "" || strings.Contains(u.Path+u.RawQuery+u.Fragment, "@") ||
			!slices.Contains([]string{"nats", "tls", "ws", "wss"}, u.Scheme) {
			return "", invalid.Errorf("the NATS address is malformed; write nats://HOST:PORT or nats://USER:PASSWORD@HOST:PORT, and percent-encode any punctuation in the password")
		}
		hosts = append(hosts, u.Host)
	}
	return strings.Join(hosts, ","), nil
}

func options(log *slog.Logger, t timing) []nats.Option {
	return []nats.Option{
		nats.Timeout(t.lost),
		nats.MaxReconnects(-1),
		nats.WriteBufferSize(eagerBytes),
		nats.SyncQueueLen(8 * batchBytes / pieceBytes), // each call allocates one, and the default is half a megabyte
		nats.IgnoreAuthErrorAbort(),
		nats.ReconnectWait(t.beat / 2),
		// The defaults take minutes to notice a server that vanished without closing its socket.
		nats.PingInterval(2 * t.lost),
		nats.FlusherTimeout(2 * t.lost),
		nats.NoCallbacksAfterClientClose(),
		nats.DisconnectErrHandler(func(_ *nats.Conn, err error) { log.Warn("lost NATS; reconnecting", "error", err) }),
		nats.ReconnectHandler(func(*nats.Conn) { log.Info("reconnected to NATS") }),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { log.Warn("NATS reports an error", "error", err) }),
	}
}

// dial is nats.Connect with a context.
func dial(ctx context.Context, url string, options []nats.Option) (*nats.Conn, error) {
	if link, ok := ctx.Value(linkKey{}).(Link); ok {
		options = append(options, nats.InProcessServer(link))
	}
	var nc *nats.Conn
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		nc, err = nats.Connect(url, options...)
	}()
	select {
	case <-done:
		return nc, err
	case <-ctx.Done():
		go func() {
			if <-done; err == nil {
				nc.Close()
			}
		}()
		return nil, ctx.Err()
	}
}

// Close sends what is buffered and disconnects. Submit, Call and Serve then fail.
func (c *Conn) Close() { c.nc.Close() }

// limit returns the most bytes to put in one message, leaving room for headers.
func (c *Conn) limit() int {
	const headerRoom = 128
	return max(1, int(c.nc.MaxPayload())-headerRoom)
}

// request sends data and waits for the answer until the other side counts as gone.
func (c *Conn) request(ctx context.Context, subject string, data []byte) (*nats.Msg, error) {
	ctx, cancel := context.WithTimeout(ctx, c.timing.lost)
	defer cancel()
	return c.nc.RequestWithContext(ctx, subject, data)
}

// checkToken refuses a name that cannot be one token of a subject and part of a consumer's name.
func checkToken(kind, name string) error {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_"
	if name == "" || len(name) > 128 || strings.Trim(name, allowed) != "" {
		return fmt.Errorf(`%s %q is not 1 to 128 letters, digits, "-" and "_"`, kind, name)
	}
	return nil
}

// sleep waits for d, and reports false if ctx ends first.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
