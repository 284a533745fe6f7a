// Package localnats runs a NATS server inside this process.
package localnats

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/nats-io/nats-server/v2/server"
)

// brokerFolder begins the name of the temporary folder that a Broker has while it starts.
const brokerFolder = "sneq-nats-start-"

// Broker is a NATS server inside this process.
type Broker struct {
	*server.Server
	url string
}

// Start starts a silent server with JetStream on a free loopback port.
// It admits only clients that know its URL, which holds a random token.
func Start() (*Broker, error) {
	return StartWith(server.Options{Port: server.RANDOM_PORT, JetStream: true, Authorization: rand.Text()})
}

// StartInProcess starts a server that listens nowhere. It is its clients' queue.Dialer.
func StartInProcess() (*Broker, error) {
	return StartWith(server.Options{DontListen: true, JetStream: true})
}

// StartWith starts a silent server with the given options. If it listens, that is on loopback.
func StartWith(options server.Options) (*Broker, error) {
	sweepBrokerFolders()
	// The server insists on a folder as it starts. Its stream is in memory, so the folder goes at once, and a kill leaves nothing.
	dir, err := os.MkdirTemp("", brokerFolder)
	if err != nil {
		return nil, fmt.Errorf("start the embedded NATS server: %w", err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	options.Host, options.StoreDir, options.NoSigs, options.NoLog = "127.0.0.1", dir, true, true
	s, err := server.NewServer(&options)
	if err != nil {
		return nil, fmt.Errorf("start the embedded NATS server: %w", err)
	}
	b := &Broker{Server: s}
	s.Start()
	if !s.ReadyForConnections(10 * time.Second) {
		b.Close()
		return nil, errors.New("the embedded NATS server did not start; check that this process may listen on 127.0.0.1")
	}
	b.url = fmt.Sprintf("nats://%s@%s", options.Authorization, s.Addr())
	return b, nil
}

// sweepBrokerFolders removes the folders of servers that were killed while they started.
// It removes only empty folders with the server's own names, and none young enough to be in use.
func sweepBrokerFolders() {
	entries, _ := os.ReadDir(os.TempDir())
	for _, entry := range entries {
		number, named := strings.CutPrefix(entry.Name(), brokerFolder)
		if !named || strings.Trim(number, "0123456789") != "" || !entry.IsDir() {
			continue
		}
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > time.Minute {
			removeEmpty(filepath.Join(os.TempDir(), entry.Name()), "jetstream", "$G", "streams")
		}
	}
}

// removeEmpty removes a folder if it holds nothing but a chain of empty ones. It follows no link.
func removeEmpty(dir string, chain ...string) {
	entries, _ := os.ReadDir(dir)
	if len(entries) == 1 && len(chain) > 0 && entries[0].Name() == chain[0] && entries[0].IsDir() {
		removeEmpty(filepath.Join(dir, chain[0]), chain[1:]...)
	}
	_ = os.Remove(dir)
}

// URL returns the address to connect to. It is a secret: keep it out of logs and command lines.
func (b *Broker) URL() string { return b.url }

// Close stops the server.
func (b *Broker) Close() {
	b.Shutdown()
	b.WaitForShutdown()
}
