package services

import (
	"context"
	"sync"
	"testing"
)

// Worker runs a server until the test ends or stop is called, and returns once it is ready.
func Worker(t *testing.T, server func(ctx context.Context, ready func()) error) (stop func()) {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	ready, ended := make(chan struct{}), make(chan error, 1)
	go func() { ended <- server(ctx, func() { close(ready) }) }()
	select {
	case <-ready:
	case err := <-ended:
		cancel()
		t.Fatalf("a worker did not start: %v", err)
	}
	stop = sync.OnceFunc(func() {
		cancel()
		if err := <-ended; err != nil {
			t.Errorf("a worker stopped with: %v", err)
		}
	})
	t.Cleanup(stop)
	return stop
}
