// Package actors puts together the actors of one node, and routes each client's requests to
// them. The packages below it hold the actors themselves:
//
//   - placement: the members, their leases and the partition map, in Raft
//   - catalog: changes of the tables' definitions
//   - partition: the entries, their backups and their log
//   - transaction: snapshots and commits
//   - coordinator and reducer: statements
//
// It knows no sockets; remote/node joins it to the transport.
package actors
