package queue

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/nats-io/nats-server/v2/server"
)

// Broker is a NATS server inside this process.
type Broker struct {
	server *server.Server
	dir    string
	url    string
}

// StartBroker starts a silent server with JetStream on a free loopback port.
// It admits only clients that know its URL, which holds a random token.
func StartBroker() (*Broker, error) {
	return startBroker(server.Options{Port: server.RANDOM_PORT, JetStream: true, Authorization: rand.Text()})
}

func startBroker(options server.Options) (*Broker, error) {
	dir, err := os.MkdirTemp("", "sneq-nats-")
	if err != nil {
		return nil, fmt.Errorf("start the embedded NATS server: %w", err)
	}
	options.Host, options.StoreDir, options.NoSigs, options.NoLog = "127.0.0.1", dir, true, true
	s, err := server.NewServer(&options)
	if err != nil {
		_ = os.RemoveAll(dir)
		return nil, fmt.Errorf("start the embedded NATS server: %w", err)
	}
	b := &Broker{server: s, dir: dir}
	s.Start()
	if !s.ReadyForConnections(10 * time.Second) {
		b.Close()
		return nil, errors.New("the embedded NATS server did not start; check that this process may listen on 127.0.0.1")
	}
	b.url = fmt.Sprintf("nats://%s@%s", options.Authorization, s.Addr())
	return b, nil
}

// URL returns the address to give to Connect. It is a secret: keep it out of logs and command lines.
func (b *Broker) URL() string { return b.url }

// Close stops the server and removes its files.
func (b *Broker) Close() {
	b.server.Shutdown()
	b.server.WaitForShutdown()
	_ = os.RemoveAll(b.dir)
}
