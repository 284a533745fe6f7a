package services

import (
	"io"
	"net"
	"testing"
	"time"
)

// Throttle returns the address of a proxy to a TCP server. Each connection carries at most so
// many bytes a second up to the server and down from it, where 0 is no limit.
func Throttle(t testing.TB, server string, up, down int) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			far, err := net.Dial("tcp", server)
			if err != nil {
				_ = near.Close()
				continue
			}
			go trickle(far, near, up)
			go trickle(near, far, down)
		}
	}()
	return listener.Addr().String()
}

func trickle(to, from net.Conn, rate int) {
	defer to.Close()
	defer from.Close()
	if rate == 0 {
		_, _ = io.Copy(to, from)
		return
	}
	for buffer := make([]byte, rate/20); ; {
		n, err := from.Read(buffer)
		if err != nil {
			return
		}
		time.Sleep(time.Duration(n) * time.Second / time.Duration(rate))
		if _, err := to.Write(buffer[:n]); err != nil {
			return
		}
	}
}
