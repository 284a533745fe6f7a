package services

import (
	"os/exec"
	"testing"
)

// Chromium returns the path of a browser. No stand-in will do, so without one the test is skipped.
func Chromium(t testing.TB) string {
	t.Helper()
	if path := address(t, "SNEQ_TEST_CHROMIUM"); path != "" {
		return path
	}
	for _, name := range []string{"chromium", "chromium-browser"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	t.Skip("Chromium is not on PATH")
	return ""
}
