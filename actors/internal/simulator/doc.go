// Package simulator tests the cluster's protocols under faults. It has only specs.
//
// A world runs the product's own state machines (placement, replication,
// hand-over, key operations, commit) on one goroutine and a virtual clock, over
// a made-up network and disk. One seed picks every drop, delay,
// duplicate, partition, pause, crash, move and clock skew. A failure prints its
// seed, and this replays it with a trace of the faults and maps:
//
//	go test ./actors/internal/simulator -seed 1234 -ginkgo.v
package simulator
