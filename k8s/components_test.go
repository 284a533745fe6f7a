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
