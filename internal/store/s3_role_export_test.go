package store

import (
	"context"
	"fmt"
	"net"
	"strings"
)

// Whatever a test or a bug does, no request for a role leaves loopback.
func init() {
	dial := dialRole
	dialRole = func(ctx context.Context, network, address string) (net.Conn, error) {
		if !strings.HasPrefix(address, "127.0.0.1:") {
			return nil, fmt.Errorf("%s is not a server of the test's", address)
		}
		return dial(ctx, network, address)
	}
}
