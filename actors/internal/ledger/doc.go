// Package ledger is the state machine that Raft replicates: the members, their leases, the
// partition map and the catalog.
//
// It is pure. The same commands in the same order give every node the same [State].
package ledger
