//go:build unix

package k8s

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/sneq/sneq/internal/storage/store"
	"github.com/sneq/sneq/internal/testing/services"
)

const seaweedImage = "chrislusf/seaweedfs"

// moveSeaweed returns flags that put the ports which SeaweedFS uses within its pod on free ones.
func (h *host) moveSeaweed(t *testing.T) (flags []string) {
	port := func(flag string) string {
		free := services.FreePort(t)
		flags = append(flags, "-"+flag+"="+free)
		// A killed server leaves its sockets, whose folder cannot be set.
		t.Cleanup(func() {
			left, _ := filepath.Glob("/tmp/seaweedfs-*-" + free + ".sock")
			for _, socket := range left {
				_ = os.Remove(socket)
			}
		})
		return free
	}
	h.moved = append(h.moved, ":9333", ":"+port("master.port")+"."+port("master.port.grpc"))
	for _, flag := range []string{"volume.port", "volume.port.grpc", "filer.port", "filer.port.grpc", "s3.port.grpc"} {
		port(flag)
	}
	return append(flags, "-s3.localSocket="+filepath.Join(t.TempDir(), "s3"))
}

// composeServices returns the services of the Compose file, as Compose itself reads them.
func composeServices(t *testing.T) node {
	config := exec.Command(services.Program(t, "docker-compose"), "--file", "../deploy/compose.yaml", "config")
	config.Env = []string{"HOME=" + t.TempDir()}
	text, err := config.Output()
	check(t, err)
	var file node
	check(t, yaml.Unmarshal(text, &file.value))
	return file.at("services")
}

func TestTheQuickStartsNameTheSeaweedFSThatIsTested(t *testing.T) {
	said, err := exec.Command(services.Program(t, "weed"), "version").Output()
	check(t, err)
	service := composeServices(t).at("seaweedfs")
	container := render(t, "overlays/demo").pod("Deployment/seaweedfs").at("spec.containers").items()[0]
	for _, image := range []node{service.at("image"), container.at("image")} {
		if !slices.Contains(strings.Fields(string(said)), strings.TrimPrefix(image.String(), seaweedImage+":")) {
			t.Errorf("the image is %s, but weed says %s", image, said)
		}
	}
	if service.at("entrypoint").String() != container.at("command").String() {
		t.Errorf("Compose runs %s, and the demo %s", service.at("entrypoint"), container.at("command"))
	}
}

// TestCompose runs the Compose file's services as processes, with their own commands and variables.
func TestCompose(t *testing.T) {
	h, all := newHost(t, nil, "weed"), composeServices(t)
	nats, monitor, s3 := services.FreePort(t), services.FreePort(t), services.FreePort(t)
	seaweedFlags := h.moveSeaweed(t)
	move := strings.NewReplacer(append(h.moved,
		"nats:4222", "127.0.0.1:"+nats, "8222", monitor, "seaweedfs:9000", "127.0.0.1:"+s3, "9000", s3, "0.0.0.0", "127.0.0.1",
		"/data", t.TempDir(), "/job.yaml", composeJob(t, h, all.at("job")))...).Replace
	run := func(name string, entrypoint []string, flags ...string) *process {
		service, env := all.at(name), slices.Clone(hermetic)
		for variable, value := range service.at("environment").fields() {
			env = append(env, variable+"="+move(value))
		}
		p := start(t, slices.Concat(entrypoint, service.at("entrypoint").words(move), service.at("command").words(move), flags), env...)
		for _, hook := range service.at("post_start").items() {
			start(t, hook.at("command").words(move)).wantExit(t, 0)
		}
		if test := service.at("healthcheck.test").words(move); test != nil {
			port, path, _ := strings.Cut(strings.TrimPrefix(test[len(test)-1], "http://127.0.0.1:"), "/")
			p.until(t, "it is healthy", func() bool { return answers(port, "/"+path) })
		}
		return p
	}

	run("nats", []string{"nats-server"}, "--addr=127.0.0.1", "--port="+nats, "--store_dir="+t.TempDir())
	run("seaweedfs", nil, seaweedFlags...)
	for range all.at("worker.deploy.replicas").value.(int) {
		run("worker", []string{h.sneq})
	}
	job := run("job", []string{h.sneq})
	job.wantExit(t, 0)
	useS3Of(t, job)
	if m := read(t, "s3://sneq/maps"); len(m.places) != 700 || m.tasks == 0 {
		t.Errorf("it ran %d tasks for %d cells", m.tasks, len(m.places))
	}

	// The hook runs again at each start, and must leave the bucket's objects.
	start(t, all.at("seaweedfs.post_start").items()[0].at("command").words(move)).wantExit(t, 0)
	read(t, "s3://sneq/maps")
	checkConditionalPuts(t)
	t.Setenv("AWS_SECRET_ACCESS_KEY", "wrong")
	if _, err := store.Open(t.Context(), "s3://sneq"); err == nil {
		t.Error("the server takes any password")
	}
}

// composeJob returns a copy of the job file that a service mounts, with the image's paths moved.
func composeJob(t *testing.T, h *host, service node) string {
	text, err := os.ReadFile(service.at("volumes").items()[0].at("source").String())
	check(t, err)
	file := filepath.Join(t.TempDir(), "job.yaml")
	check(t, os.WriteFile(file, []byte(strings.NewReplacer(h.moved...).Replace(string(text))), 0o600))
	return file
}

// checkConditionalPuts races writers, as two publishers would. Only a server that honours the conditions keeps them apart.
func checkConditionalPuts(t *testing.T) {
	s, err := store.Open(t.Context(), "s3://sneq/races")
	check(t, err)
	race := func(loss error, write func(data []byte) error) {
		results := make(chan error)
		for writer := range 2 {
			go func() { results <- write(fmt.Append(nil, loss, writer)) }()
		}
		first, second := <-results, <-results
		if (first == nil) == (second == nil) || !errors.Is(errors.Join(first, second), loss) {
			t.Errorf("two writers got %v and %v", first, second)
		}
	}
	for _, name := range []string{"a", "b", "c"} {
		race(fs.ErrExist, func(data []byte) error { return s.Create(t.Context(), name, data) })
		old, err := s.Get(t.Context(), name)
		check(t, err)
		race(store.ErrChanged, func(data []byte) error { return s.Swap(t.Context(), name, old, data) })
	}
}
