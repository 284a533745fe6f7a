package store

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"syscall"
)

// Whatever a test or a bug does, no connection leaves loopback, and no name is looked up.
func init() {
	for _, proxy := range []string{"HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"} {
		_ = os.Unsetenv(proxy)
	}
	baseDialer.Resolver = &net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
		return nil, errors.New("tests look up no names")
	}}
	baseDialer.Control = func(_, address string, _ syscall.RawConn) error {
		if !netip.MustParseAddrPort(address).Addr().IsLoopback() {
			return fmt.Errorf("%s is not a server of the test's", address)
		}
		return nil
	}
}
