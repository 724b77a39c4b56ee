// Package wal keeps a node's partitions on disk: one write-ahead log that they
// share, so that one fsync serves them all, and a checkpoint for each.
//
// Every record written gets the next ticket. A checkpoint notes the ticket at
// which it was taken and replaces its partition's records up to there. A
// manifest names the files that count, so a missing one is noticed and a
// half-written one is ignored. docs/formats.md gives the layout.
//
// The package may import replica, whose entries it stores.
package wal
