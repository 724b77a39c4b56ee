// Package clock keeps a node's hybrid logical clock and the snapshots pinned on it.
//
// The clock follows physical time where it can and never runs backwards, so versions order
// the changes of one node even when its time is wrong. It may import only schema.
package clock
