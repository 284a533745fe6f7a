// Package sne draws t-SNE maps of gonum matrices, and of files.
//
//	result, err := sne.Embed(ctx, x, sne.Options{})
//
// [Embed], [Sweep], [Transform] and [DryRun] take a matrix and return what they compute. [EmbedFiles], [SweepFiles],
// [TransformFiles] and [DryRunFiles] read an [Input] and write files, and [Plot] draws saved maps. The sneq command is
// built on these, so both give the same bytes, and errors name a field by its flag.
//
// The work is done on goroutines by default, or on the workers of a NATS server. The same values, options and seed give
// the same bytes for any number of threads or workers.
package sne
