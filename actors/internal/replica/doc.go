// Package replica keeps the copies of one partition alike.
//
// A [Replica] is one copy's side of the protocol: a state machine with no
// clock, goroutine, socket or file. It orders opaque records into a log, streams
// the log from the primary to its backups, and holds replies back until the
// records that they depend on are safe. Placement decides who is primary; the
// primary decides, through placement, who is in sync.
//
// Three rules carry the promise that nothing acknowledged is lost:
//
//   - An entry is committed only once it is durable on every copy that is in
//     sync, or that may be because the primary has asked for it to be.
//   - A copy is asked into the in-sync set only once it holds all that is
//     committed, and is never overwritten by a snapshot while it is in the set.
//   - An epoch has one primary, in one run of its process, and a backup heeds
//     only the epoch in its own map. An epoch and a sequence number therefore
//     name one entry, and all that came before it, for ever.
//
// The package may import schema and messages.
package replica
