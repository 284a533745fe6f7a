// Package knn finds nearest neighbours by squared Euclidean distance.
//
// The reference table is grouped into small k-means cells, which are inverted lists. A query
// scans its nearest cells until it has seen a budget of rows, so a budget of the whole table is
// an exact search. Ties go to the lower id. The candidates do not depend on how many neighbours
// are asked for, so a short list is a prefix of a long one.
package knn
