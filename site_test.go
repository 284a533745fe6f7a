//go:build unix

package main

import (
	"bytes"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/sneq/sneq/internal/testing/services"
)

// A process is a program that a test has started. It is killed when the test ends.
type process struct {
	*exec.Cmd
	log   string // a file
	ended chan struct{}
}

func launch(t *testing.T, dir string, env []string, program string, args ...string) *process {
	p := &process{Cmd: exec.Command(program, args...), ended: make(chan struct{})}
	log, err := os.CreateTemp(dir, "*.log")
	if err == nil {
		defer log.Close()
		p.Dir, p.Env, p.Stdout, p.Stderr, p.log = dir, append(os.Environ(), env...), log, log, log.Name()
		err = p.Start()
	}
	if err != nil {
		panic(err) // this may be any goroutine
	}
	go func() {
		_ = p.Wait()
		close(p.ended)
	}()
	t.Cleanup(func() {
		p.kill()
		if t.Failed() {
			t.Logf("%v said:\n%s", p.Args, p.output())
		}
	})
	return p
}

func (p *process) kill() {
	_ = p.Process.Kill()
	<-p.ended
}

func (p *process) output() string {
	text, _ := os.ReadFile(p.log)
	return string(text)
}

func (p *process) awaitText(t *testing.T, text string) {
	t.Helper()
	eventually(t, p.Args[0]+" says "+text, func() bool { return strings.Contains(p.output(), text) })
}

// freeze stops the process now, and lets it go on later.
func (p *process) freeze(d time.Duration) {
	_ = p.Process.Signal(syscall.SIGSTOP)
	time.AfterFunc(d, func() { _ = p.Process.Signal(syscall.SIGCONT) })
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(5 * time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting until " + what)
		}
	}
}

func freeAddress(t *testing.T) string { return "127.0.0.1:" + services.FreePort(t) }

// A site is a nats-server, workers and a prefix of a bucket. Each process reaches S3 through a proxy of its own,
// where a trap can hold a request. So a fault strikes at an exact point of the job, however busy the machine is.
type site struct {
	*testing.T
	dir, broker, store string
	env                []string

	mu          sync.Mutex
	nats        *process
	workers     []*process
	coordinator *process
	traps       []trap
}

// A trap springs once, with the site locked, before the first request whose method and path match is passed on.
// The handler that it returns, if any, then runs unlocked, and reports whether it has dealt with the request.
type trap struct {
	request string
	spring  func(by *process, r *http.Request) handler
}

type handler func(http.ResponseWriter, *http.Request) (handled bool)

func (s *site) startBroker() {
	host, port, _ := net.SplitHostPort(s.broker)
	s.nats = launch(s.T, s.dir, nil, "nats-server", "-a", host, "-p", port, "-js", "-sd", s.TempDir())
}

// sneq starts a process. It needs the lock held.
func (s *site) sneq(args ...string) (p *process) {
	target, _ := url.Parse(os.Getenv("AWS_ENDPOINT_URL"))
	onward := httputil.NewSingleHostReverseProxy(target)
	onward.ErrorHandler = func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) }
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		var handle handler
		if len(s.traps) > 0 && regexp.MustCompile(s.traps[0].request).MatchString(r.Method+" "+r.URL.Path) {
			handle, s.traps = s.traps[0].spring(p, r), s.traps[1:]
		}
		s.mu.Unlock()
		if handle == nil || !handle(w, r) {
			onward.ServeHTTP(w, r)
		}
	}))
	s.Cleanup(proxy.Close)
	env := append([]string{"AWS_ENDPOINT_URL=" + proxy.URL, "SNEQ_STORE=" + s.store, "SNEQ_THREADS=1", "GORACE=atexit_sleep_ms=0"},
		s.env...)
	return launch(s.T, s.dir, env, "sneq", args...)
}

// addWorker needs the lock held.
func (s *site) addWorker() { s.workers = append(s.workers, s.sneq("worker")) }

func (s *site) killWorkers() {
	for _, w := range s.workers {
		w.kill()
	}
}

// startCluster starts a server and two workers, for later jobs to use.
func (s *site) startCluster() {
	s.broker = freeAddress(s.T)
	s.env = append(s.env, "SNEQ_NATS=nats://"+s.broker)
	s.startBroker()
	s.nats.awaitText(s.T, "Server is ready")
	s.locked(s.addWorker)
	s.locked(s.addWorker)
	for _, w := range s.workers {
		w.awaitText(s.T, "waiting for tasks")
	}
}

// locked runs f while no request can pass.
func (s *site) locked(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f()
}

// embed runs a job, which must spring the traps in order, and end with the status (-1 for killed) and having said the text.
func (s *site) embed(args string, status int, text string, traps ...trap) {
	s.Helper()
	s.locked(func() { s.traps, s.coordinator = traps, s.start("map.csv", args) })
	s.await(s.coordinator, status, text)
}

// start needs the lock held.
func (s *site) start(output, args string) *process {
	return s.sneq(append([]string{"embed", "-o", output}, strings.Fields(args)...)...)
}

func (s *site) await(p *process, status int, text string) {
	s.Helper()
	select {
	case <-p.ended:
	case <-time.After(5 * time.Minute):
		s.Fatal("the job hangs")
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if p.ProcessState.ExitCode() != status || !regexp.MustCompile(text).MatchString(p.output()) || len(s.traps) > 0 {
		s.Fatalf("the job ended with %v and %d traps left; want status %d and %#q", p.ProcessState, len(s.traps), status, text)
	}
}

func (s *site) read(output string) []byte {
	s.Helper()
	data, err := os.ReadFile(filepath.Join(s.dir, output))
	if err != nil {
		s.Fatal(err)
	}
	return data
}

func (s *site) wantMap(output string, want []byte) {
	s.Helper()
	if !bytes.Equal(s.read(output), want) {
		s.Errorf("%s is not the calm run's map", output)
	}
}

// calm returns the map of a job that runs in one process, on a folder.
func (s *site) calm(args string) []byte {
	s.Helper()
	s.embed(args+" --store folder --nats=", 0, "")
	data := s.read("map.csv")
	if err := os.Remove(filepath.Join(s.dir, "map.csv")); err != nil {
		s.Fatal(err)
	}
	return data
}
