package schemas

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/sneq/sneq/internal/cli"
	"github.com/sneq/sneq/internal/job"
	"github.com/sneq/sneq/internal/storage/publishing"
)

func readFile(t *testing.T, name string) []byte {
	t.Helper()
	text, err := os.ReadFile(name)
	must(t, err)
	return text
}

func TestJobSchema(t *testing.T) {
	schema, err := cli.JobSchema()
	must(t, err)
	text, err := json.MarshalIndent(schema, "", "  ")
	must(t, err)
	golden(t, "job.schema.json", append(text, '\n'))

	for _, name := range []string{"testdata/job-1.yaml", "../deploy/job.yaml", "../k8s/base/job.yaml", "../k8s/overlays/production/job.yaml"} {
		var settings any
		must(t, yaml.Unmarshal(readFile(t, name), &settings))
		text, err := json.Marshal(settings)
		must(t, err)
		must(t, validate(t, "job", text))
	}
	for _, bad := range []string{`{"perplexty": 5}`, `{"iterations": "many"}`, `{"report": ["a", "b"]}`, `{"version": 2}`} {
		if validate(t, "job", []byte(bad)) == nil {
			t.Errorf("%s passes for a job", bad)
		}
	}
}

// The fixtures are never written again: every later sneq must carry on from them.
func TestAVersion1JobCarriesOnFromAFormat1Result(t *testing.T) {
	folder, cells := t.TempDir(), []byte("cell,a,b\n")
	for i := range 25 {
		cells = fmt.Appendf(cells, "c%d,%d,%d\n", i, i%5, i*i%7)
	}
	must(t, os.WriteFile(filepath.Join(folder, "cells.csv"), cells, 0o666))
	must(t, os.CopyFS(filepath.Join(folder, "maps"), os.DirFS("testdata/published-1")))
	must(t, validate(t, "latest", readFile(t, "testdata/published-1/latest.json")))
	config, err := filepath.Abs("testdata/job-1.yaml")
	must(t, err)
	t.Chdir(folder)

	var out bytes.Buffer
	if code := cli.Main(t.Context(), []string{"embed", "--config", config, "--store", "store"}, nil, &out, &out); code != 0 || out.Len() > 0 {
		t.Fatalf("exit %d: %s", code, &out)
	}
	var (
		latest publishing.Result
		report job.Report
	)
	must(t, json.Unmarshal(readFile(t, "maps/latest.json"), &latest))
	must(t, json.Unmarshal(readFile(t, "maps/"+latest.Folder+"/report.json"), &report))
	if o := report.Options; latest.StartedFrom != "2020-01-01" || o.Init != job.InitWarm || o.LateExaggeration != 1.5 || !slices.Equal(o.Perplexity, []float64{3, 5}) {
		t.Errorf("it published %+v, with %+v", latest, o)
	}
}
