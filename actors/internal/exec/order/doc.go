// Package order sorts rows: an external merge sort that also serves as top-N.
//
// Rows are sorted in short runs, so that no step holds up the host for long.
// The runs go to spools, in memory or on disk, and are then merged. The sort is stable.
package order
