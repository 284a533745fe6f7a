// Package knn finds nearest neighbours by squared Euclidean distance.
//
// The reference table is grouped into small k-means cells, which are inverted lists. A query
// scans its nearest cells until it has seen a budget of rows, so a budget of the whole table is
// an exact search. Ties go to the lower id. The candidates do not depend on how many neighbours
// are asked for, so a short list is a prefix of a long one.
//
// A quick search costs about the same for each row, however large the table. Its cells are of one size, a row
// ranks only those around its own, and its distances come from 16-bit codes.
package knn
