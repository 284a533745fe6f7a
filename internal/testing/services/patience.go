package services

import (
	"os"
	"testing"
)

// OnlyInCI skips a test that waits for about a minute on real time limits, unless CI is set.
func OnlyInCI(t testing.TB) {
	t.Helper()
	if os.Getenv("CI") == "" {
		t.Skip("it waits for about a minute; set CI=true to run it")
	}
}
