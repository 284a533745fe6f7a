package cli

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/spf13/pflag"
)

func wantNoSecret(t *testing.T, args ...string) {
	t.Helper()
	var out strings.Builder
	code := Main(t.Context(), args, strings.NewReader(""), &out, &out)
	if code != exitInvalid || strings.Contains(strings.ToLower(out.String()), "hush") {
		t.Errorf("sneq %q exits %d, and says %s", args, code, &out)
	}
}

func writeJob(t *testing.T, text string) {
	if err := os.WriteFile("job.yaml", []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

// Exit 3 before any work is what keeps the address out of logs, reports and published records too.
func TestAnAddressWithAPasswordIsRefusedUnseenInAnyOtherPlace(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	addresses := []string{
		"nats://me:Hush@127.0.0.1:1", "tls://hush@127.0.0.1:1", `nats://me:hush/ "hush@hush@127.0.0.1:1`, "me:hush@127.0.0.1:1",
		"s3://key:hush/hush@127.0.0.1/x.csv", "nats://a:hush@127.0.0.1:1,nats://b:hush@127.0.0.1:2",
	}
	for _, command := range []string{"embed x.csv", "sweep x.csv", "transform m x.csv", "plot x.csv", "inspect x.csv", "cache prune",
		"status"} {
		words := strings.Fields(command)
		cmd, _, err := newRoot().Find(words)
		if err != nil {
			t.Fatal(err)
		}
		for _, address := range addresses {
			wantNoSecret(t, append(words, address)...)
			wantNoSecret(t, append(words, address, "--log-format", "json")...)
			wantNoSecret(t, address)
		}
		turn := 0
		cmd.Flags().VisitAll(func(f *pflag.Flag) {
			if f.Name == "nats" || f.Name == "nats-token" {
				return
			}
			turn++
			address := addresses[turn%len(addresses)]
			wantNoSecret(t, append(words, "--"+f.Name+"="+address)...)
			t.Setenv(variable(f.Name), address)
			wantNoSecret(t, words...)
			t.Setenv(variable(f.Name), "")
			if cmd.Name() == "embed" {
				writeJob(t, fmt.Sprintf("%s: %q\n", f.Name, address))
				wantNoSecret(t, append(words, "--config", "job.yaml")...)
			}
		})
	}
	var out strings.Builder
	Main(t.Context(), []string{"embed", "-", "-o", "-", "--drop", addresses[0]}, strings.NewReader(""), &out, &out)
	if !strings.Contains(out.String(), "--drop or SNEQ_DROP is an address with a password") {
		t.Errorf("the error does not name the place: %s", &out)
	}
}

func TestATokenIsNeverEchoed(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, text := range []string{
		"nats-token: *hush", "nats-token: &hush", "nats-token: [hush", "nats-token: {hush}", "nats-token: @hush", `nats-token: "hush`,
		"nats-token: !hush!hush", "nats-token:hush", "{nats-token:hush}", "nats-token=hush: 1", "nats-token hush: 1", "nats-tokn: hush",
		"nats://me:hush@127.0.0.1:1: 1", "version: nats://hush@127.0.0.1:1", "input: nats://me:hush@127.0.0.1:1",
	} {
		writeJob(t, text)
		wantNoSecret(t, "embed", "--config", "job.yaml")
	}
	wantNoSecret(t, "embed", "x.csv", "-nats-token=hush")
	wantNoSecret(t, "embed", "x.csv", "---nats-token=hush")
	t.Setenv("SNEQ_NATS_TOKEN", "hush-hush")
	wantNoSecret(t, "embed", "x.csv", "--seed", "hush-hush")
}

func TestOrdinaryNamesAreNoSecrets(t *testing.T) {
	for _, value := range []string{"s3://lab/me@lab.org/x.csv", "a@b.csv", "CD4:@1", `C:\me@lab\x.csv`, "127.0.0.1:9090", "obj@meta.data"} {
		if signIn(value) != "" || withoutSecrets("cannot read "+value, newRoot(), []string{value}) != "cannot read "+value {
			t.Errorf("%s is taken for a secret", value)
		}
	}
	if advice := "write nats://" + placeholderSignIn + "HOST:PORT"; withoutSecrets(advice, newRoot(), nil) != advice {
		t.Errorf("%q is taken for a secret", advice)
	}
}
