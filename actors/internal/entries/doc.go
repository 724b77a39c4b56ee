// Package entries is the state machine of one partition's rows: key operations, constraints,
// snapshot reads, expiry, eviction, the feeds that watchers read, and the partition's part in transactions.
//
// On the primary, every change becomes a record, which is logged and then applied by the same code
// that applies it on backups and in recovery. Replies go through the Host, which holds them until
// the records before them are safe. A Machine never blocks: a request that meets a lock is kept,
// and run again from the start. It knows no actors, and is used by one goroutine at a time.
package entries
