// Package commit drives transactions from the node that runs them: it pins snapshots, carries
// writes to their partitions, and takes them through prepare and decision.
//
// A Driver is a pure state machine. Messages and ticks go in, messages and callbacks come out,
// and it must be used by one goroutine at a time. It keeps nothing that recovery needs: once a
// partition has prepared, it and the deciding partition can finish without the driver.
package commit
