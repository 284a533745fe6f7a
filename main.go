// Command sneq draws t-SNE maps of very large tables, on one machine or on a cluster.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/sneq/sneq/internal/cli"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first signal stops the work tidily. A second has its default effect.
	context.AfterFunc(ctx, stop)
	os.Exit(cli.Main(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
