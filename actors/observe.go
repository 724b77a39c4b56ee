package actors

import "github.com/troupe-db/troupe/actors/metrics"

// Requests times the requests of this node's clients.
func (n *Node) Requests() *metrics.Requests { return &n.requests }

// Storage sums up this node's copies of partitions.
func (n *Node) Storage() metrics.Storage { return n.partitions.Storage() }

// TableSizes lists the tables in each of those copies.
func (n *Node) TableSizes() []metrics.TableSize { return n.partitions.TableSizes() }

// Work sums up the queries that run on this node.
func (n *Node) Work() metrics.Work { return n.fragments.Work() }
