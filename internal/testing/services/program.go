package services

import (
	"os"
	"os/exec"
	"testing"
)

// Program returns the path of a program on PATH. Without it the test is skipped, or fails when CI is set.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil && os.Getenv("CI") != "" {
		t.Fatalf("CI is set but %s is not on PATH; run the tests through .ci/run", name)
	} else if err != nil {
		t.Skipf("%s is not on PATH", name)
	}
	return path
}
