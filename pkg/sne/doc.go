// Package sne draws t-SNE maps of gonum matrices.
//
//	result, err := sne.Embed(ctx, x, sne.Options{})
//
// It runs the same pipeline as the sneq command, and gives the same coordinates: on goroutines
// by default, or on the workers of a NATS server. The same values, options and seed give the
// same bytes for any number of threads or workers.
package sne
