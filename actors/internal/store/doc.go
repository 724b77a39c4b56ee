// Package store holds one copy of one partition: its slice of every table, as
// typed column chunks with a key hash, B-tree indexes and an undo log.
//
// It enforces no constraint, knows nothing of actors and takes no lock: one
// goroutine writes, and others may read only while it does not. Strings that
// it returns stay valid for ever, since stored bytes are never overwritten.
package store
