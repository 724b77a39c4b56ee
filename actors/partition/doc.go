// Package partition runs a node's partitions as Proto.Actor actors.
//
// A [Host] has one actor for each partition of the cluster, under the same name
// on every node. Where the node holds no copy the actor is an empty shell that
// refuses requests, so a partition's PID is always safe to send to. The actors
// only translate: what a copy does is decided by internal/keeper.
//
// The Host also owns what its actors share: the write-ahead log, the
// checkpoints that bound it, and the bundling of their replication messages.
package partition
