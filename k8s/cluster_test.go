package k8s

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sneq/sneq/internal/testing/services"
)

// jobLabel is on each pod of a Job, with the Job's UID.
const jobLabel = "batch.kubernetes.io/controller-uid"

const kubeconfig = `{apiVersion: v1, kind: Config, current-context: test,
clusters: [{name: test, cluster: {server: "https://127.0.0.1:%s", certificate-authority: apiserver.crt}}],
users: [{name: test, user: {token: %s}}], contexts: [{name: test, context: {cluster: test, user: test}}]}`

// A cluster is a real control plane on loopback. It has no kubelet, so its pods stay pending.
type cluster struct{ folder string }

func startCluster(t *testing.T) cluster {
	if testing.Short() {
		t.Skip("slow")
	}
	for _, name := range []string{"kubectl", "etcd", "kube-apiserver", "kube-controller-manager"} {
		services.Program(t, name)
	}
	c, port, token := cluster{t.TempDir()}, services.FreePort(t), rand.Text()
	file := func(name string, content []byte) string {
		check(t, os.WriteFile(filepath.Join(c.folder, name), content, 0o600))
		return filepath.Join(c.folder, name)
	}
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	check(t, err)
	der, err := x509.MarshalECPrivateKey(key)
	check(t, err)
	keyFile, config := file("key", pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: der})), file("config", fmt.Appendf(nil, kubeconfig, port, token))

	etcd, peer := "http://127.0.0.1:"+services.FreePort(t), "http://127.0.0.1:"+services.FreePort(t)
	start(t, []string{"etcd", "--listen-client-urls=" + etcd, "--advertise-client-urls=" + etcd,
		"--listen-peer-urls=" + peer, "--initial-advertise-peer-urls=" + peer, "--initial-cluster=default=" + peer})
	server := start(t, []string{"kube-apiserver", "--etcd-servers=" + etcd, "--secure-port=" + port, "--cert-dir=" + c.folder,
		"--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none", "--service-cluster-ip-range=10.0.0.0/24",
		"--token-auth-file=" + file("tokens", []byte(token+",test,test,system:masters\n")), "--authorization-mode=RBAC",
		"--service-account-issuer=test", "--service-account-key-file=" + keyFile, "--service-account-signing-key-file=" + keyFile})
	server.until(t, "it is ready", func() bool {
		time.Sleep(time.Second)
		_, err := c.try("get", "--raw=/readyz")
		return err == nil
	})
	start(t, []string{"kube-controller-manager", "--kubeconfig=" + config, "--secure-port=0", "--leader-elect=false",
		"--controllers=cronjob,job,deployment,replicaset,serviceaccount"})
	return c
}

func (c cluster) try(args ...string) (string, error) {
	options := []string{"--kubeconfig=" + filepath.Join(c.folder, "config"), "--cache-dir=" + c.folder, "--warnings-as-errors"}
	out, err := exec.Command("kubectl", append(options, args...)...).CombinedOutput()
	return string(out), err
}

func (c cluster) kubectl(t *testing.T, args ...string) string {
	t.Helper()
	out, err := c.try(args...)
	if err != nil {
		t.Fatalf("kubectl %s: %v\n%s", strings.Join(args, " "), err, out)
	}
	return out
}

// words waits until a JSONPath gives so many words for what kubectl gets.
func (c cluster) words(t *testing.T, count int, path string, args ...string) (words []string) {
	t.Helper()
	await(t, fmt.Sprint(count, " of ", path, args), func() bool {
		time.Sleep(200 * time.Millisecond)
		words = strings.Fields(c.kubectl(t, append([]string{"get", "-o=jsonpath=" + path}, args...)...))
		return len(words) == count
	})
	return words
}

func TestOverlaysOnAControlPlane(t *testing.T) {
	c := startCluster(t)
	const names = "{.items[*].metadata.name}"
	for overlay, namespace := range map[string]string{"overlays/demo": "-n=sneq-demo", "overlays/production": "-n=sneq"} {
		c.kubectl(t, "apply", "-k", overlay)
		c.kubectl(t, "apply", "-k", overlay)
		c.words(t, 2, names, namespace, "pods", "-l=app.kubernetes.io/component=worker")
		c.words(t, 1, names, namespace, "pods", "-l=job-name=sneq-once")
		if out, _ := c.try("run", namespace, "plain", "--image=sneq"); !strings.Contains(out, `forbidden: violates PodSecurity "restricted`) {
			t.Errorf("%s does not enforce the restricted level: %s", overlay, out)
		}
		// Each CronJob is made overdue, rather than waited for. A new schedule alone would wait for its minute.
		for _, name := range []string{"sneq-nightly", "sneq-prune"} {
			last := time.Now().Add(-3 * time.Minute).UTC().Format(time.RFC3339)
			c.kubectl(t, "patch", namespace, "cronjob", name, "-p", `{"spec": {"schedule": "* * * * *"}}`)
			c.kubectl(t, "patch", namespace, "cronjob", name, "--subresource=status", "-p", `{"status": {"lastScheduleTime": "`+last+`"}}`)
			job := c.words(t, 1, "{.status.active[*].name}", namespace, "cronjob", name)[0]
			c.words(t, 1, names, namespace, "pods", "-l=job-name="+job)
		}
	}
	c.words(t, 2, names, "-n=sneq-demo", "pods", "-l=app.kubernetes.io/name in (nats, seaweedfs)")

	// The test reports a pod's end as a kubelet would: first an eviction, then bad input.
	job := c.words(t, 1, "{.status.active[*].name}", "-n=sneq", "cronjob", "sneq-nightly")[0]
	uid := c.words(t, 1, "{.metadata.uid}", "-n=sneq", "job", job)[0]
	fail := func(code int, conditions string) {
		pod := c.words(t, 1, names, "-n=sneq", "pods", "-l="+jobLabel+"="+uid, "--field-selector=status.phase=Pending")[0]
		// The Job's wait before a retry counts from this end.
		ended := time.Now().Add(-time.Minute).UTC().Format(time.RFC3339)
		c.kubectl(t, "patch", "-n=sneq", "pod", pod, "--subresource=status", "-p", fmt.Sprintf(`{"status": {"phase": "Failed", "conditions": [%s],
			"containerStatuses": [{"name": "sneq", "state": {"terminated": {"exitCode": %d, "finishedAt": %q}}}]}}`, conditions, code, ended))
	}
	fail(137, `{"type": "DisruptionTarget", "status": "True"}`)
	fail(3, "")
	if got := c.words(t, 2, `{.status.conditions[?(@.type=="Failed")].reason} {.status.failed}`, "-n=sneq", "job", job); got[0] != "PodFailurePolicy" || got[1] != "1" {
		t.Errorf("the Job failed by %s, and counted %s failures", got[0], got[1])
	}

	c.kubectl(t, "apply", "-f", "testdata/kinds.yaml")
	c.kubectl(t, "wait", "--for=condition=established", "-f", "testdata/kinds.yaml")
	c.kubectl(t, "delete", "-n=sneq", "job", "sneq-once") // the role changes its pod, and a Job cannot be changed
	c.kubectl(t, "apply", "-k", withComponents(t))
	uid = c.words(t, 1, "{.metadata.uid}", "-n=sneq", "job", "sneq-once")[0]
	const access = "{.items[*].spec.serviceAccountName} {..secretRef.name}"
	if got := c.words(t, 1, access, "-n=sneq", "pods", "-l="+jobLabel+"="+uid); got[0] != "sneq" {
		t.Errorf("with a role, the pod runs as %s", got[0])
	}
	c.words(t, 2, names, "-n=sneq", "scaledobjects,prometheusrules")
}
