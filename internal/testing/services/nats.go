package services

import (
	"testing"

	"github.com/sneq/sneq/internal/cluster/queue/localnats"
)

// NATS returns the URL of a server with JetStream. Other tests may be using it too,
// so a test names pools of its own, and expects to see workers that it did not start.
func NATS(t testing.TB) string {
	t.Helper()
	if url := address(t, "SNEQ_TEST_NATS_URL"); url != "" {
		return url
	}
	broker, err := localnats.Start()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(broker.Close)
	return broker.URL()
}
