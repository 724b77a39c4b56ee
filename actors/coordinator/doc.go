// Package coordinator turns clients' statements into work for partitions.
//
// Each node has one [Service], and each client's connection one [Connection].
// A statement whose cached plan needs its partitions for an instant goes from
// the connection straight to their actors. Any other gets a
// coordinator actor, which plans it once, takes a snapshot, sends fragments to
// the partitions, and hands what the reducer yields to the client page by page,
// or to the transaction as writes.
//
// A statement that loses a node or meets a new schema starts again, as long as
// its client has seen none of its rows.
package coordinator
