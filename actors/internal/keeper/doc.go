// Package keeper is one copy of a partition, without the actor around it.
//
// A [Keeper] joins the state machine that changes rows (entries) to the one
// that replicates the changes (replica), and admits a request only while the
// copy is primary and its node holds a lease. It has no goroutine, so the
// partition actor and the simulator drive the very same code.
package keeper
