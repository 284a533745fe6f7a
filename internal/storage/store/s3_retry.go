package store

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"time"

	"github.com/minio/minio-go/v7"
)

// retryPolicy says how long to bear with a slow or failing S3 server.
type retryPolicy struct {
	open     time.Duration // for the whole of Open's check
	stall    time.Duration // for a request that moves no byte; one that keeps moving may take any time
	pause    time.Duration // before the second attempt; it doubles up to maxPause
	attempts int
}

const maxPause = 8 * time.Second

// defaultRetryPolicy rides out a server's restart of about half a minute.
var defaultRetryPolicy = retryPolicy{open: 8 * time.Second, stall: 30 * time.Second, pause: 200 * time.Millisecond, attempts: 10}

// retry runs op until it succeeds, fails for good, or has used its attempts.
func (p retryPolicy) retry(ctx context.Context, op func() error) error {
	pause := p.pause
	for attempt := 1; ; attempt++ {
		err := op()
		switch {
		case err == nil:
			return nil
		case ctx.Err() != nil:
			return ctx.Err()
		case !transient(err):
			return err
		case attempt == p.attempts:
			return fmt.Errorf("after %d attempts: %w", attempt, err)
		}
		// Jitter keeps a pool of workers from coming back all at once.
		if err := sleep(ctx, pause/2+rand.N(pause)); err != nil {
			return err
		}
		pause = min(2*pause, maxPause)
	}
}

// answerIn returns the server's refusal that err holds, or the zero value if the server gave none.
func answerIn(err error) minio.ErrorResponse {
	answer, _ := errors.AsType[minio.ErrorResponse](err)
	return answer
}

// transient reports whether the request that failed with err may succeed if sent again.
func transient(err error) bool {
	if signIn, ok := errors.AsType[signInError](err); ok {
		return signIn.passing
	}
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return false
	}
	answer := answerIn(err)
	switch answer.StatusCode {
	case 0, http.StatusRequestTimeout, http.StatusConflict, http.StatusTooManyRequests:
		return true
	case http.StatusBadRequest:
		return answer.Code == "RequestTimeout" || answer.Code == "IncompleteBody" || answer.Code == "BadDigest"
	case http.StatusNotImplemented, http.StatusInsufficientStorage:
		return false
	}
	return answer.StatusCode >= http.StatusInternalServerError
}

// baseDialer opens every connection, to S3 and for credentials. Tests confine it to loopback.
var baseDialer net.Dialer

func (p retryPolicy) dialer() net.Dialer {
	dialer := baseDialer
	dialer.Timeout = p.stall
	return dialer
}

// transport returns an HTTP transport whose requests fail once they stall.
func (p retryPolicy) transport(secure bool) (*http.Transport, error) {
	transport, err := minio.DefaultTransport(secure)
	if err != nil {
		return nil, err
	}
	dialer := p.dialer()
	transport.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dialer.DialContext(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return watchedConn{conn, p.stall}, nil
	}
	transport.IdleConnTimeout = p.stall / 2 // retire an idle connection before it counts as stalled
	transport.MaxIdleConnsPerHost = 128     // one for each thread of a large machine
	return transport, nil
}

// watchedConn fails when neither direction has moved for a while. Each call extends both
// deadlines, because the read of the response is already waiting during a long upload.
type watchedConn struct {
	net.Conn
	stall time.Duration
}

func (c watchedConn) Read(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(c.stall))
	return c.Conn.Read(p)
}

func (c watchedConn) Write(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(c.stall))
	return c.Conn.Write(p)
}
