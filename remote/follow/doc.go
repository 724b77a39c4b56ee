// Package follow makes Troupe a live copy of a PostgreSQL database, through logical replication.
//
// The first copy, and every batch of source transactions after it, is one Troupe
// transaction that also moves the stored position. A reader therefore sees only
// states that the source had, and after any failure the follower simply starts
// again from that position.
//
// It is an ordinary client of both sides.
package follow
