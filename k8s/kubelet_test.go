//go:build unix

package k8s

import (
	"encoding/base64"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sneq/sneq/internal/testing/services"
)

// A host runs pods as processes. It changes only where things are: a volume becomes a temporary
// folder, and every address moves to a free port on loopback.
type host struct {
	manifests
	// sneq is the image's entry point, and moved has pairs of a path or Service's address and its stand-in.
	sneq  string
	moved []string
}

// hermetic keeps a process from the developer's AWS settings, and from any metadata service.
var hermetic = []string{"AWS_CONFIG_FILE=" + os.DevNull, "AWS_SHARED_CREDENTIALS_FILE=" + os.DevNull, "AWS_EC2_METADATA_DISABLED=true"}

// newHost takes the programs that stand in for images, beside nats-server.
func newHost(t *testing.T, m manifests, programs ...string) *host {
	if testing.Short() {
		t.Skip("slow")
	}
	for _, name := range append(programs, "nats-server") {
		services.Program(t, name)
	}
	examples, err := filepath.Abs("../examples")
	check(t, err)
	h := &host{m, filepath.Join(t.TempDir(), "sneq"), []string{"/examples", examples}}
	if out, err := exec.Command("go", "build", "-o", h.sneq, "..").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return h
}

// data returns what a ConfigMap or a Secret holds.
func (h *host) data(t *testing.T, kind string, name node) map[string]string {
	t.Helper()
	object, found := h.manifests[kind+"/"+name.String()]
	if !found {
		t.Fatalf("there is no %s %s", kind, name)
	}
	data := object.at("data").fields()
	for key, text := range data {
		if kind == "Secret" {
			plain, err := base64.StdEncoding.DecodeString(text)
			check(t, err)
			data[key] = string(plain)
		}
	}
	return data
}

func (h *host) environment(t *testing.T, container node, jobUID string) (env []string) {
	for _, source := range container.at("envFrom").items() {
		kind, name := "ConfigMap", source.at("configMapRef.name")
		if name.value == nil {
			kind, name = "Secret", source.at("secretRef.name")
		}
		for key, value := range h.data(t, kind, name) {
			env = append(env, key+"="+value)
		}
	}
	for _, variable := range container.at("env").items() {
		value := variable.at("value").String()
		if secret := variable.at("valueFrom.secretKeyRef"); secret.value != nil {
			value = h.data(t, "Secret", secret.at("name"))[secret.at("key").String()]
		} else if variable.at("valueFrom.fieldRef.fieldPath").String() == "metadata.labels['"+jobLabel+"']" {
			value = jobUID
		}
		env = append(env, variable.at("name").String()+"="+value)
	}
	return env
}

// mount returns pairs of a mount's path and the folder that stands in for it.
func (h *host) mount(t *testing.T, pod, container node) (moved []string) {
	folders := map[string]string{}
	for _, volume := range pod.at("spec.volumes").items() {
		folder := t.TempDir()
		folders[volume.at("name").String()] = folder
		var files map[string]string
		if name := volume.at("configMap.name"); name.value != nil {
			files = h.data(t, "ConfigMap", name)
		} else if name := volume.at("secret.secretName"); h.manifests["Secret/"+name.String()].value != nil {
			files = h.data(t, "Secret", name)
		}
		for name, text := range files {
			check(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o444))
		}
	}
	for _, mount := range container.at("volumeMounts").items() {
		moved = append(moved, mount.at("mountPath").String(), folders[mount.at("name").String()])
	}
	return moved
}

// run starts a workload's pod, with some more variables, and waits until it passes its probes.
func (h *host) run(t *testing.T, workload, jobUID string, more ...string) *process {
	t.Helper()
	pod := h.pod(workload)
	container := pod.at("spec.containers").items()[0]
	moved, ports := append(h.mount(t, pod, container), "0.0.0.0", "127.0.0.1"), map[string]string{}
	for _, port := range container.at("ports").items() {
		free := services.FreePort(t)
		ports[port.at("name").String()], moved = free, append(moved, port.at("containerPort").String(), free)
	}
	var command, flags []string
	switch image, _, _ := strings.Cut(container.at("image").String(), ":"); image {
	case "sneq":
		command = []string{h.sneq}
	case seaweedImage:
		flags = h.moveSeaweed(t)
	}
	move := strings.NewReplacer(append(moved, h.moved...)...).Replace
	command = slices.Concat(command, container.at("command").words(move), container.at("args").words(move), flags)
	env := h.environment(t, container, jobUID)
	for i := range env {
		if env[i] = move(env[i]); strings.Contains(env[i], "example.com") {
			t.Fatalf("%s has no stand-in on loopback", env[i])
		}
	}
	p := start(t, command, slices.Concat(env, hermetic, more)...)
	if hook := container.at("lifecycle.postStart.exec.command").words(move); hook != nil {
		start(t, hook).wantExit(t, 0)
	}
	for _, name := range []string{"readinessProbe", "livenessProbe"} {
		if probe := container.at(name + ".httpGet"); probe.value != nil {
			p.until(t, "its "+name, func() bool { return answers(ports[probe.at("port").String()], probe.at("path").String()) })
		}
	}
	service := h.manifests["Service/"+h.manifests[workload].at("metadata.name").String()]
	for _, port := range service.at("spec.ports").items() {
		address := service.at("metadata.name").String() + ":" + port.at("port").String()
		h.moved = append(h.moved, address, "127.0.0.1:"+ports[port.at("targetPort").String()])
	}
	return p
}
