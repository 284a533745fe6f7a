package k8s

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// withComponents returns a copy of the production overlay, with its list of components uncommented.
func withComponents(t *testing.T) string {
	folder := t.TempDir()
	check(t, os.CopyFS(folder, os.DirFS(".")))
	file := filepath.Join(folder, "overlays/production/kustomization.yaml")
	text, err := os.ReadFile(file)
	check(t, err)
	check(t, os.WriteFile(file, []byte(strings.NewReplacer("# components:", "components:", "#   - ", "  - ").Replace(string(text))), 0o666))
	return filepath.Dir(file)
}

func TestComponentsFitTheBase(t *testing.T) {
	m := render(t, withComponents(t))
	scaler := m["ScaledObject/sneq-worker"].at("spec")
	if workers := m["Deployment/"+scaler.at("scaleTargetRef.name").String()]; workers.value == nil || workers.at("spec.replicas").value != nil {
		t.Error("the scaler does not have the workers' count to itself")
	}
	selector := strings.Split(scaler.at("triggers").items()[0].at("metadata.podSelector").String(), ",")
	for name, counted := range map[string]bool{"CronJob/sneq-nightly": true, "Job/sneq-once": true, "CronJob/sneq-prune": false, "Deployment/sneq-worker": false} {
		labels := m.pod(name).at("metadata.labels").fields()
		missed := slices.ContainsFunc(selector, func(term string) bool {
			key, value, _ := strings.Cut(term, "=")
			return labels[key] != value
		})
		if missed == counted {
			t.Errorf("the scaler counts %s: %t", name, !missed)
		}
	}
	watched := regexp.MustCompile(`cronjob="([^"]*)"`).FindAllStringSubmatch(m["PrometheusRule/sneq"].String(), -1)
	if watched == nil || slices.ContainsFunc(watched, func(match []string) bool { return m["CronJob/"+match[1]].value == nil }) {
		t.Errorf("the alerts watch %q", watched)
	}
}

func TestOnlyTheRoleComponentOpensTheWayToARole(t *testing.T) {
	for overlay, role := range map[string]bool{"overlays/production": false, withComponents(t): true} {
		m := render(t, overlay)
		for _, name := range []string{"Deployment/sneq-worker", "Job/sneq-once", "CronJob/sneq-nightly", "CronJob/sneq-prune"} {
			pod := m.pod(name)
			if m["ServiceAccount/"+pod.at("spec.serviceAccountName").String()].value == nil {
				t.Errorf("%s has no ServiceAccount", name)
			}
			if strings.Contains(pod.String(), "sneq-s3") == role || (m.settings(pod)["SNEQ_S3_ROLE"] == "true") != role {
				t.Errorf("with a role %t, %s is %s", role, name, pod)
			}
		}
		var reached []string
		for _, object := range m {
			for _, rule := range object.at("spec.egress").items() {
				if !slices.ContainsFunc(rule.at("ports").items(), func(port node) bool { return port.at("port").String() == "80" }) {
					continue
				}
				if rule.at("to").value == nil {
					t.Errorf("%s opens port 80 to everywhere", object.at("metadata.name"))
				}
				for _, to := range rule.at("to").items() {
					reached = append(reached, to.at("ipBlock.cidr").String())
				}
			}
		}
		if (len(reached) > 0) != role {
			t.Errorf("with a role %t, port 80 is open to %q", role, reached)
		}
	}
}
