package queue

import "time"

// timing holds every interval of the protocol.
type timing struct {
	beat    time.Duration // between signs of life, checks and retries
	lost    time.Duration // of silence before the other side counts as gone
	ackWait time.Duration // before a dead worker's task goes to another
	expire  time.Duration // before a worker drops work that nobody asks after
	gather  time.Duration // for more workers to answer discovery, after the first

	// These wait for the server, not for its other clients, so they do not follow the beat.
	server  time.Duration // for it to take a connection, and half the time between pings
	refused time.Duration // of failures from a reachable JetStream before a job gives up
}

func newTiming(beat time.Duration) timing {
	return timing{
		beat: beat, lost: 5 * beat, ackWait: 8 * beat, expire: 15 * beat, gather: 15 * beat / 100,
		server: 5 * time.Second, refused: time.Minute,
	}
}

// Beat returns the time between signs of life. Callers count their own intervals in beats.
func (c *Conn) Beat() time.Duration { return c.timing.beat }
