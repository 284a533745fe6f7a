package queue

import "time"

// Beat returns the time between signs of life. Callers count their own intervals in beats.
func (c *Conn) Beat() time.Duration { return c.timing.beat }

// Quicken divides the intervals at which faults are noticed, for tests that wait out thousands of
// them. It must be called before any other method, and alike on all of a server's clients.
func (c *Conn) Quicken(by time.Duration) {
	t := &c.timing
	t.beat, t.lost, t.ackWait, t.expire, t.gather = t.beat/by, t.lost/by, t.ackWait/by, t.expire/by, t.gather/by
	c.nc.Opts.ReconnectWait /= by
	c.nc.Opts.ReconnectJitter /= by
}

// Away reports whether NATS is out of reach.
func (c *Conn) Away() bool { return !c.nc.IsConnected() }
