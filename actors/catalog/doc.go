// Package catalog changes the definitions of tables across a cluster.
//
// An edit is recorded in Raft, takes effect in each partition as a record of its log, and
// returns when all have applied it. A new index on an existing table takes two edits: the
// first has writes maintain it while the partitions build it, and the second shows it to
// queries, or drops it if a partition could not build it.
package catalog
