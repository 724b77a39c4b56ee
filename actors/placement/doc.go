// Package placement keeps the cluster's small, slow-changing truth in Raft: who the members
// are, where each partition lies, and the catalog.
//
// Each node runs one [Service]. It finds or founds the cluster, publishes immutable maps and
// catalogs, and keeps the node's lease. On the leader it also marks silent members down and
// hands out votes. Data never passes through it: it names the members that should hold a
// partition, and the primary moves the copies and reports back.
//
// Leases need no agreement between clocks. A member times its lease from before it asked,
// and the leader times the member's silence, a longer span, from after the grant was logged.
//
// [Lookup] finds a partition's actor from the map, as Proto.Actor's cluster.IdentityLookup.
package placement
