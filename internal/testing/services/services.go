package services

import (
	"os"
	"testing"
)

// address returns the real server or program that variable names, or "" if a stand-in will do.
func address(t testing.TB, variable string) string {
	t.Helper()
	url := os.Getenv(variable)
	if url == "" && os.Getenv("CI") != "" {
		t.Fatalf("CI is set but %s is not; run the tests through .ci/run, or unset CI to use stand-ins", variable)
	}
	return url
}
