// Package fragment runs the stages of query plans where the data is.
//
// A fragment is one stage on one partition. It runs inside that partition's
// actor, in morsels of a fraction of a millisecond, so that a long scan never
// holds up a get. A [Node] holds what the fragments of one node share: compiled
// plans, each query's memory and spooled rows, and the turns on the cores.
//
// Rows leave a fragment only when the writes that it saw are safe, and only as
// fast as their receiver grants credit.
//
// A [Point] is the short cut for a statement that needs one partition for one
// morsel: it runs to its end in a single turn of the actor and leaves no state.
// [Node.RunTour] is the same for a query that needs many partitions, and a morsel on each node.
package fragment
