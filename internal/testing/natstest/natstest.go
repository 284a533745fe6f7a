// Package natstest makes NATS keys and credentials for tests.
package natstest

import (
	"fmt"
	"testing"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nkeys"
)

// A User has a JWT and a seed, and Creds is the text of the file that holds both.
type User struct{ JWT, Seed, Creds string }

// NewKey returns a key pair, with its two halves as text.
func NewKey(t testing.TB, kind nkeys.PrefixByte) (pair nkeys.KeyPair, public, seed string) {
	t.Helper()
	pair, err := nkeys.CreatePair(kind)
	must(t, err)
	public, err = pair.PublicKey()
	must(t, err)
	raw, err := pair.Seed()
	must(t, err)
	return pair, public, string(raw)
}

// NewAccount returns the settings of a server that admits only one account's users, and a maker of those.
func NewAccount(t testing.TB) (config string, newUser func() User) {
	t.Helper()
	unlimited := jwt.JetStreamLimits{MemoryStorage: -1, DiskStorage: -1, Streams: -1, Consumer: -1}
	return NewLimitedAccount(t, jwt.OperatorLimits{JetStreamLimits: unlimited})
}

// NewLimitedAccount is NewAccount with the JetStream limits, plain or tiered, of a hosted account.
func NewLimitedAccount(t testing.TB, limits jwt.OperatorLimits) (config string, newUser func() User) {
	t.Helper()
	sign := func(claims jwt.Claims, key nkeys.KeyPair) string {
		token, err := claims.Encode(key)
		must(t, err)
		return token
	}
	operator, operatorID, _ := NewKey(t, nkeys.PrefixByteOperator)
	account, accountID, _ := NewKey(t, nkeys.PrefixByteAccount)
	_, systemID, _ := NewKey(t, nkeys.PrefixByteAccount)
	claims := jwt.NewAccountClaims(accountID)
	claims.Limits.JetStreamLimits, claims.Limits.JetStreamTieredLimits = limits.JetStreamLimits, limits.JetStreamTieredLimits
	config = fmt.Sprintf("operator: %q\nsystem_account: %s\nresolver: MEMORY\nresolver_preload {%[2]s: %q, %s: %q}",
		sign(jwt.NewOperatorClaims(operatorID), operator), systemID,
		sign(jwt.NewAccountClaims(systemID), operator), accountID, sign(claims, operator))

	return config, func() User {
		_, id, seed := NewKey(t, nkeys.PrefixByteUser)
		token := sign(jwt.NewUserClaims(id), account)
		creds, err := jwt.FormatUserConfig(token, []byte(seed))
		must(t, err)
		return User{token, seed, string(creds)}
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
