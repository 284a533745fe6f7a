package operations

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nkeys"
	"gonum.org/v1/gonum/mat"

	"github.com/sneq/sneq/internal/storage/store"
	"github.com/sneq/sneq/internal/testing/natstest"
	"github.com/sneq/sneq/internal/testing/services"
	"github.com/sneq/sneq/pkg/sne"
	"github.com/sneq/sneq/worker"
)

// A way is a server's settings, and what a client needs to be let in.
type way struct {
	config  string
	user    string // for the URL
	flags   []string
	client  nats.Option
	secrets []string
}

func (w way) args(b broker) []string {
	return append([]string{"--nats", "nats://" + w.user + b.host}, w.flags...)
}

// ways each make new secrets at every call.
var ways = map[string]func(*testing.T) way{
	"password": func(*testing.T) way {
		password := rand.Text()
		return way{fmt.Sprintf("authorization {user: me, password: %q}", password), "me:" + password + "@", nil,
			nats.UserInfo("me", password), []string{password}}
	},
	"token": func(*testing.T) way {
		token := rand.Text()
		return way{fmt.Sprintf("authorization {token: %q}", token), "",
			[]string{"--nats-token", token + "\n"}, nats.Token(token), []string{token}}
	},
	"nkey": func(t *testing.T) way {
		pair, public, seed := natstest.NewKey(t, nkeys.PrefixByteUser)
		return way{fmt.Sprintf("authorization {users: [{nkey: %s}]}", public), "",
			[]string{"--nats-nkey", write(t, "user.nk", seed+"\n")},
			nats.Nkey(public, pair.Sign), []string{seed}}
	},
	"creds": func(t *testing.T) way {
		config, newUser := natstest.NewAccount(t)
		user := newUser()
		return way{config, "", []string{"--nats-creds", write(t, "user.creds", user.Creds)},
			nats.UserJWTAndSeed(user.JWT, user.Seed), []string{user.Seed, user.JWT}}
	},
	"certificate": func(t *testing.T) way {
		c := services.NewCertificates(t)
		both := func(o *nats.Options) error {
			must(t, nats.RootCAs(c.CA)(o))
			return nats.ClientCert(c.Cert, c.Key)(o)
		}
		return way{mutualTLS(c), "", []string{"--nats-ca", c.CA, "--nats-cert", c.Cert, "--nats-key", c.Key}, both,
			strings.Fields(read(t, c.Key))[4:5]}
	},
}

func mutualTLS(c services.Certificates) string {
	return fmt.Sprintf("tls {cert_file: %q, key_file: %q, ca_file: %q, verify: true, timeout: 30}", c.Cert, c.Key, c.CA)
}

func TestEachWayInRunsAJobAndKeepsItsSecrets(t *testing.T) {
	want := embed(t, "--store", t.TempDir()).exits(0, "").stdout.String()
	for name, newWay := range ways {
		t.Run(name, func(t *testing.T) {
			right, wrong, location := newWay(t), newWay(t), services.S3(t)
			secrets := slices.Concat(right.secrets, wrong.secrets, []string{os.Getenv("AWS_SECRET_ACCESS_KEY")})
			b := startBroker(t, "%s", right.config)
			var messages text
			tap, err := nats.Connect(b.host, right.client)
			must(t, err)
			defer tap.Close()
			// Only sneq.>: a subscriber to everything would hide the server's "no responders".
			_, err = tap.Subscribe("sneq.>", func(m *nats.Msg) { fmt.Fprintln(&messages, m.Subject, m.Header, string(m.Data)) })
			must(t, err)
			must(t, tap.Flush())

			refusal := "refused the credentials"
			if name == "certificate" {
				refusal = "is not trusted"
			}
			seen := map[string]string{}
			for _, words := range [][]string{
				{"status"}, {"worker", "--store", location}, {"embed", example, "-o", "-", "--store", location},
			} {
				seen["a refusal"] += start(t, append(words, wrong.args(b)...)...).exits(3, refusal).output()
				seen["the help"] += start(t, append(append(words, right.args(b)...), "--help")...).exits(0, "").output()
			}

			w := start(t, append(right.args(b), "worker", "--store", location, "--listen", "0", noDrain)...)
			w.shows("/readyz", "200")
			report := filepath.Join(t.TempDir(), "report.json")
			job := embed(t, append(right.args(b), "--store", location, "--report", report)...).exits(0, "")
			if job.stdout.String() != want {
				t.Error("the map is not the local run's")
			}
			_, seen["the metrics"] = w.get("/metrics")
			seen["the status"] = start(t, append(right.args(b), "status", "--json")...).exits(0, "").output()
			w.interrupt()
			seen["the logs"] = job.output() + w.exits(0, "task done").output()
			seen["the report"], seen["the messages"] = read(t, report), messages.String()
			seen["the store"] = contents(t, location)
			for place, mark := range map[string]string{"the messages": "sneq.task.", "the store": "pbmc700.csv", "the status": location} {
				if !strings.Contains(seen[place], mark) {
					t.Errorf("the search cannot even find %q in %s", mark, place)
				}
			}
			for place, content := range seen {
				hides(t, place, content, secrets...)
			}
		})
	}
}

func contents(t *testing.T, location string) string {
	s, err := store.Open(t.Context(), location)
	must(t, err)
	objects, err := s.List(t.Context(), "")
	must(t, err)
	var all []byte
	for _, object := range objects {
		data, err := s.Get(t.Context(), object.Name)
		must(t, err)
		all = append(append(all, object.Name...), data...)
	}
	return string(all)
}

func TestTheLibraryAndItsWorkerSignIn(t *testing.T) {
	c, token, folder := services.NewCertificates(t), rand.Text(), t.TempDir()
	url := "tls://" + startBroker(t, "%s\nauthorization {token: %q}", mutualTLS(c), token).host
	access := sne.NATSAccess{Token: token, CA: c.CA, Cert: c.Cert, Key: c.Key}
	ended := make(chan error)
	go func() { ended <- worker.Run(t.Context(), worker.Config{NATS: url, NATSAccess: access, Store: folder}) }()
	t.Cleanup(func() { must(t, <-ended) })
	_, err := sne.Embed(t.Context(), mat.NewDense(5, 1, []float64{1, 2, 4, 8, 16}),
		sne.Options{NATS: url, NATSAccess: access, Store: folder, Iterations: 5})
	must(t, err)
}
