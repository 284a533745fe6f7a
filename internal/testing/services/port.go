package services

import (
	"math/rand/v2"
	"net"
	"strconv"
	"sync/atomic"
	"testing"
)

// These ports lie below those that systems give to connections and to listeners on port 0,
// either of which could take one while its server starts or restarts.
const firstPort, ports = 20000, 12000

// Each test process counts from a place of its own.
var portStart, portsTried = rand.IntN(ports), atomic.Int64{}

// FreePort returns a loopback port for a server that the test starts.
func FreePort(t testing.TB) string {
	t.Helper()
	for range 100 {
		port := strconv.Itoa(firstPort + (portStart+int(portsTried.Add(1)))%ports)
		if listener, err := net.Listen("tcp", "127.0.0.1:"+port); err == nil {
			must(t, listener.Close())
			return port
		}
	}
	t.Fatal("found no free loopback port")
	return ""
}
