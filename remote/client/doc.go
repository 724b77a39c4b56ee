// Package client is how a Go program uses Troupe.
//
// Connect gives a Grid, which runs SQL. OpenCache gives a typed Cache, which
// reaches the same entries by key. Both are safe for concurrent use, send each
// request straight to the node that has the data, and follow it through a failover.
//
// Errors are *Error, and match the Err constants with errors.Is. A write that
// fails with ErrOutcomeUnknown may have been applied; after any other error it was not.
//
// The package carries neither the SQL parser nor Raft.
package client
