//go:build unix

package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/johannesboyne/gofakes3"
	"github.com/johannesboyne/gofakes3/backend/s3mem"
)

const nodeConfig = `server_name: node%d
listen: %q
http: %q
jetstream {
  store_dir: %q
  %s
}
cluster {name: three, listen: %q, routes: [%s]}
`

// A node is one nats-server of a cluster.
type node struct {
	*process
	client, route, monitor string // addresses
	config                 string // a file
}

// startNodes starts a cluster of three with some JetStream settings, and two workers that know only the first node.
func (s *site) startNodes(settings string) (nodes []*node) {
	var routes []string
	for range 3 {
		n := &node{client: freeAddress(s.T), route: freeAddress(s.T), monitor: freeAddress(s.T)}
		nodes, routes = append(nodes, n), append(routes, fmt.Sprintf("%q", "nats://"+n.route))
	}
	for i, n := range nodes {
		n.config = filepath.Join(s.dir, fmt.Sprint("node", i, ".conf"))
		config := fmt.Sprintf(nodeConfig, i, n.client, n.monitor, s.TempDir(), settings, n.route, strings.Join(routes, ","))
		if err := os.WriteFile(n.config, []byte(config), 0o666); err != nil {
			s.Fatal(err)
		}
		s.startNode(n)
	}
	for _, n := range nodes {
		eventually(s.T, "the cluster forms", n.healthy)
	}
	s.env = append(s.env, "SNEQ_NATS=nats://"+nodes[0].client)
	s.locked(s.addWorker)
	s.locked(s.addWorker)
	for _, w := range s.workers {
		w.awaitText(s.T, "waiting for tasks")
	}
	return nodes
}

func (s *site) startNode(n *node) { n.process = launch(s.T, s.dir, nil, "nats-server", "-c", n.config) }

// healthy is the check that a rolling restart waits for: the node's streams and consumers have caught up.
func (n *node) healthy() bool {
	response, err := http.Get("http://" + n.monitor + "/healthz")
	return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
}

// killEachNode kills the three nodes in turn during stage tasks, and again during the descent.
// Each stays dead until the job has got to the next point without it.
func (s *site) killEachNode(nodes []*node, job string) {
	points := []string{projecting, "PUT .*/partition/.*/rows-", searching, checkpoint(2), checkpoint(5), checkpoint(8)}
	var traps []trap
	for i, point := range points {
		traps = append(traps, at([]string{point}, func(*process) {
			if i > 0 {
				s.reviveNode(nodes[(i-1)%3])
			}
			nodes[i%3].kill()
		})...)
	}
	s.embed(job, 0, "(?s)reconnected to NATS.*descent done", traps...)
}

// reviveNode starts a node again, and waits until it has caught up. It may run on any goroutine.
func (s *site) reviveNode(n *node) {
	s.startNode(n)
	for deadline := time.Now().Add(2 * time.Minute); !n.healthy(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.Error("a node did not catch up")
			return
		}
	}
}

// strayWorker runs a job on three workers, of which one finds the bucket on another server.
func strayWorker(s *site, job string) {
	objects := s3mem.New()
	bucket, _, _ := strings.Cut(strings.TrimPrefix(s.store, "s3://"), "/")
	if err := objects.CreateBucket(bucket); err != nil {
		s.Fatal(err)
	}
	other := httptest.NewServer(gofakes3.New(objects).Server())
	s.Cleanup(other.Close)
	stray := launch(s.T, s.dir, append(s.env, "AWS_ENDPOINT_URL="+other.URL), "sneq", "worker", "--store", s.store)
	stray.awaitText(s.T, "waiting for tasks")
	s.embed(job, 0, `worker \w+ is set aside: on its host .*, s3://.* leads to another store`)
	named := regexp.MustCompile(`worker (\w+) is set aside`).FindAllStringSubmatch(s.coordinator.output(), -1)
	if len(named) != 1 || strings.Contains(s.coordinator.output(), "making a store object again") {
		s.Errorf("the workers set aside are %q, or something was repaired", named)
	}
	if !strings.Contains(stray.output(), "declining a job") || strings.Contains(stray.output(), "task done") {
		s.Error("the stray worker did not decline")
	}
}
