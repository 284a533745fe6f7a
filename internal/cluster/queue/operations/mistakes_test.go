package operations

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/nats-io/nkeys"

	"github.com/sneq/sneq/internal/testing/natstest"
	"github.com/sneq/sneq/internal/testing/services"
)

func TestMistakesAreNamedWithoutTheirSecrets(t *testing.T) {
	c, other := services.NewCertificates(t), services.NewCertificates(t)
	secure, open := startBroker(t, "%s", mutualTLS(c)).host, startBroker(t, "jetstream: enabled").host
	_, _, seed := natstest.NewKey(t, nkeys.PrefixByteUser)
	seedFile := write(t, "user.nk", seed)
	for _, mistake := range [][]string{
		{"is not trusted", "--nats", secure},
		{"refused the TLS connection", "--nats", secure, "--nats-ca", c.CA},
		{"refused the TLS connection", "--nats", secure, "--nats-ca", c.CA, "--nats-cert", other.Cert, "--nats-key", other.Key},
		{"offers no TLS", "--nats", "tls://" + open},
		{"offers no TLS", "--nats", open, "--nats-ca", c.CA},
		{"give both", "--nats", open, "--nats-cert", c.Cert},
		{"key of --nats-cert", "--nats", open, "--nats-cert", c.Cert, "--nats-key", other.Key},
		{"certificates in PEM form", "--nats", open, "--nats-ca", seedFile},
		{"JWT and seed", "--nats", open, "--nats-creds", seedFile},
		{"starts with SU", "--nats", open, "--nats-nkey", c.Key},
		{"not its contents", "--nats", open, "--nats-nkey", seed},
		{"give one of them", "--nats", open, "--nats-nkey", seedFile, "--nats-token", seed},
		{"give one of them", "--nats", "me:" + seed + "@" + open, "--nats-token", seed},
		{"one argument too many", "nats://me:" + seed + "@" + open},
		{"unknown shorthand", "--nats", open, "-nats-token=" + seed},
		{"give --nats URL"},
	} {
		hides(t, mistake[0], start(t, append([]string{"status"}, mistake[1:]...)...).exits(3, mistake[0]).output(), seed)
	}
}

func TestATokenInTheEnvironment(t *testing.T) {
	b := startBroker(t, "authorization {token: hush}")
	t.Setenv("SNEQ_NATS_TOKEN", "hush")
	hides(t, "the help", start(t, "help", "worker").exits(0, "").output(), "hush")
	if got := start(t, "status", "--nats", b.host).exits(0, "").output(); got != "jobs: 0\n\nworkers: 0\n" {
		t.Errorf("got %q", got)
	}
	embed(t, "--store", t.TempDir(), "--workers", "1").exits(0, "") // whose server has a token of its own
}

func TestHelpOnNoCommandIsRefused(t *testing.T) {
	start(t, "help", "nope").exits(3, `no command "nope"`)
	start(t, "help", "cache", "nope").exits(3, `no command "cache nope"`)
	start(t, "help", "cache", "ls").exits(0, "")
	start(t, "help").exits(0, "")
}

func TestEveryLineOfAJSONLogIsJSON(t *testing.T) {
	t.Setenv("SNEQ_STORE", t.TempDir())
	check := func(c *command, code int) {
		t.Helper()
		var last struct {
			Level, Msg string
			Exit       int
		}
		for line := range strings.Lines(c.exits(code, "{").stderr.String()) {
			if err := json.Unmarshal([]byte(line), &last); err != nil || last.Msg == "" {
				t.Errorf("%q: %v", line, err)
			}
		}
		if last.Exit != code || (last.Level == "ERROR") != (code != 0) {
			t.Errorf("the last line is %+v", last)
		}
	}
	check(embed(t, "--log-format", "json", "--listen", "0"), 0)
	check(embed(t, "--log-format", "json", "--perplexity", "5000"), 3)
	check(embed(t, "--nope", "--log-format=json"), 3)
	check(embed(t, "--config", write(t, "job.yaml", "log-format: json\nlisten: nowhere\n")), 3)
	t.Setenv("SNEQ_LOG_FORMAT", "json")
	check(start(t, "worker", "extra"), 3)
}
