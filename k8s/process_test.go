package k8s

import (
	"bytes"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// A process is a program that ends with the test, if not before.
type process struct {
	*exec.Cmd
	logFile string
	ended   chan struct{}
}

// start runs a command with no variables but PATH and those given.
func start(t *testing.T, command []string, env ...string) *process {
	t.Helper()
	p := &process{exec.Command(command[0], command[1:]...), filepath.Join(t.TempDir(), "log"), make(chan struct{})}
	log, err := os.Create(p.logFile)
	check(t, err)
	defer log.Close()
	p.Env, p.Stdout, p.Stderr, p.Dir = append(env, "PATH="+os.Getenv("PATH")), log, log, filepath.Dir(p.logFile)
	check(t, p.Start())
	go func() {
		_ = p.Wait()
		close(p.ended)
	}()
	t.Cleanup(func() {
		if p.kill(); t.Failed() {
			text := p.log()
			t.Logf("%s:\n%s", strings.Join(command, " "), text[max(len(text)-3000, 0):])
		}
	})
	return p
}

func (p *process) log() []byte {
	text, _ := os.ReadFile(p.logFile)
	return text
}

func (p *process) kill() {
	_ = p.Process.Kill()
	<-p.ended
}

func (p *process) running() bool {
	select {
	case <-p.ended:
		return false
	default:
		return true
	}
}

func (p *process) wantExit(t *testing.T, code int) {
	t.Helper()
	await(t, "the end of "+p.String(), func() bool { return !p.running() })
	if got := p.ProcessState.ExitCode(); got != code {
		t.Fatalf("%s exited with %d, not %d", p, got, code)
	}
}

// until waits for something that the process is to bring about.
func (p *process) until(t *testing.T, what string, done func() bool) {
	t.Helper()
	await(t, what, func() bool {
		if !p.running() {
			t.Fatalf("%s ended before %s", p, what)
		}
		return done()
	})
}

func (p *process) untilLogged(t *testing.T, text string) {
	t.Helper()
	p.until(t, text, func() bool { return bytes.Contains(p.log(), []byte(text)) })
}

func await(t *testing.T, what string, done func() bool) {
	t.Helper()
	for began := time.Now(); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Since(began) > 4*time.Minute {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

func answers(port, path string) bool {
	response, err := (&http.Client{Timeout: 5 * time.Second}).Get("http://127.0.0.1:" + port + path)
	return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
}
