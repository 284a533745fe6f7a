// Package schemas has no code. Its tests keep the published formats in step with the Go types.
package schemas
