package queue

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"strings"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nats.go"

	"github.com/sneq/sneq/internal/invalid"
)

// Access has the credentials and TLS files for a NATS server. The files are read again at each
// reconnection, so they may be renewed in place. Errors name a field by its flag: --nats-ca for CA.
type Access struct {
	// Creds is a credentials file, with a user's JWT and seed. NKey is a file with a user's seed.
	// At most one of these, Token, and a user in the URL may be given.
	Creds, NKey, Token string
	// CA is a PEM file of the authorities to trust, in place of the system's.
	CA string
	// Cert and Key are PEM files with the client's own certificate. They and CA make TLS compulsory.
	Cert, Key string
}

// A Role is what a connection is for. Each has inboxes of its own, so that a server's
// permissions can keep it from the answers meant for another.
type Role string

// The roles.
const (
	Coordinator Role = "coordinator"
	Worker      Role = "worker"
	Observer    Role = "status"
)

func (r Role) options() []nats.Option {
	return []nats.Option{nats.Name("sneq " + string(r)), nats.CustomInboxPrefix("_INBOX.sneq." + string(r))}
}

// options checks the files, so that a mistake in one is not taken for the server's refusal.
func (a Access) options(url string) ([]nats.Option, error) {
	var ways []string
	for _, way := range []struct {
		name  string
		given bool
	}{
		{"--nats-creds", a.Creds != ""}, {"--nats-nkey", a.NKey != ""}, {"--nats-token", a.Token != ""},
		{"the user in the --nats URL", strings.Contains(url, "@")},
	} {
		if way.given {
			ways = append(ways, way.name)
		}
	}
	if len(ways) > 1 {
		return nil, invalid.Errorf("%s each sign in to NATS; give one of them, and check the SNEQ_NATS_* variables",
			strings.Join(ways, " and "))
	}
	if (a.Cert == "") != (a.Key == "") {
		return nil, invalid.Errorf("only one of --nats-cert and --nats-key is given; give both")
	}

	options := []nats.Option{nats.Token(strings.TrimSpace(a.Token))}
	for _, file := range []struct {
		flag, path, form string
		option           func() (nats.Option, error)
	}{
		{"--nats-creds", a.Creds, "a user's JWT and seed, as nsc writes them",
			func() (nats.Option, error) { return credentialsIn(a.Creds) }},
		{"--nats-nkey", a.NKey, "a user's seed, which starts with SU",
			func() (nats.Option, error) { return nats.NkeyOptionFromSeed(a.NKey) }},
		{"--nats-ca", a.CA, "certificates in PEM form", func() (nats.Option, error) { return nats.RootCAs(a.CA), nil }},
		{"--nats-cert", a.Cert, "", func() (nats.Option, error) { return nil, nil }}, // judged with its key
		{"--nats-key", a.Key, "the unencrypted key of --nats-cert, both in PEM form",
			func() (nats.Option, error) { return nats.ClientCert(a.Cert, a.Key), nil }},
	} {
		if file.path == "" {
			continue
		}
		_, err := os.ReadFile(file.path)
		if unread, ok := errors.AsType[*fs.PathError](err); ok {
			// The value stays out of the message, as it may be the secret itself.
			return nil, invalid.Errorf("cannot read the file that %s names (%w); give its path, not its contents", file.flag, unread.Err)
		}
		option, err := file.option()
		if err != nil || option != nil && option(new(nats.Options)) != nil {
			return nil, invalid.Errorf("%s %s is not the right kind of file; it must hold %s", file.flag, file.path, file.form)
		}
		options = append(options, option)
	}
	return options, nil
}

// credentialsIn refuses a file without a JWT, which nats.go would send to the server whole.
func credentialsIn(path string) (nats.Option, error) {
	text, err := os.ReadFile(path)
	token, tokenErr := jwt.ParseDecoratedJWT(text)
	_, claimsErr := jwt.DecodeUserClaims(token)
	_, seedErr := jwt.ParseDecoratedUserNKey(text)
	return nats.UserCredentials(path), errors.Join(err, tokenErr, claimsErr, seedErr)
}

// explain turns a failure to connect into its cause and cure.
func explain(hosts string, err error) error {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	op, _ := errors.AsType[*net.OpError](err)
	switch {
	case errors.Is(err, nats.ErrAuthorization), errors.Is(err, nats.ErrAuthExpired), errors.Is(err, nats.ErrAuthRevoked),
		errors.Is(err, nats.ErrAccountAuthExpired), errors.Is(err, nats.ErrNkeysNotSupported):
		return invalid.Errorf("NATS at %s refused the credentials (%w); "+
			"check --nats-creds, --nats-nkey, SNEQ_NATS_TOKEN or the URL's USER:PASSWORD@", hosts, err)
	case untrusted:
		return invalid.Errorf("the certificate of NATS at %s is not trusted (%w); "+
			"give its authority with --nats-ca FILE, and use a host name that it lists", hosts, err)
	case errors.Is(err, nats.ErrSecureConnWanted):
		return invalid.Errorf("NATS at %s offers no TLS; turn it on there, or use nats:// without --nats-ca and --nats-cert", hosts)
	// The server sends a TLS alert and hangs up, and either may be noticed first.
	case op != nil && op.Op == "remote error", errors.Is(err, nats.ErrTLS) && strings.Contains(err.Error(), "after TLS handshake"):
		return invalid.Errorf("NATS at %s refused the TLS connection (%w); "+
			"give --nats-cert and --nats-key from an authority that it trusts", hosts, err)
	}
	const advice = "check the address and that nats-server is running, and list every node of a cluster"
	return fmt.Errorf("cannot reach NATS at %s (%w); %s", hosts, err, advice)
}
