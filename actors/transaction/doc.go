// Package transaction gives statements their snapshots and commits their writes.
//
// Each node has one Manager: a thin actor around the commit driver. A Tx is the blocking face of
// one transaction, for the goroutine that runs a statement. Clients that commit by key, and
// partitions that hand over a write, talk to the actor directly.
package transaction
