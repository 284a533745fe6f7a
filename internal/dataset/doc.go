// Package dataset reads tables of numbers and writes maps.
//
// [Read] streams a table's rows, so memory follows a block and not the table; only ids and label
// codes are held whole. Delimited text is read in two steps: the first lines settle the delimiter
// (sample.go), the header (header.go), each column's role (columns.go) and the decimal mark
// (number.go), and then every line is held to those choices (text.go). A choice is reported in
// [Table.Notes], and a file that could be read in two ways is refused with the flag that settles it.
// A new input format is one more entry in formats.go.
//
// [WriteMap] encodes a map, and [Outputs] makes a run's files appear whole or not at all.
//
// Errors that the user's file or options caused match invalid.Err.
package dataset
