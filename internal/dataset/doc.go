// Package dataset reads tables of numbers and writes maps.
//
// [Expand] finds the tables that a command names, and [OpenAll] opens one or joins several. Reading streams the
// rows, so memory follows a block and not the table; only ids and label codes are held whole. A choice is reported
// in [Table.Notes], and a file that could be read in two ways is refused with the flag that settles it.
//
// A format is an entry in formats.go, whose reader takes a source (source.go) from a file, a pipe or S3 (blob.go).
// Sparse formats share sparse.go and compressed.go, 10x formats share genes.go, and Parquet and Arrow are frames
// (frame.go). Delimited text is read in two steps: the first lines settle the delimiter (sample.go), the header
// (header.go), each column's role (columns.go) and the decimal mark (number.go), and then every line is held to
// those choices (text.go).
//
// [WriteMap] encodes a map, [ReadMap] decodes one, and [Outputs] makes a run's files appear whole or not at all.
//
// Errors that the user's file or options caused match invalid.Err.
package dataset
