// Package operations has no code. Its tests run the sneq command against servers set up as
// docs/operations.md describes. They are under package queue because they configure nats-server.
package operations
