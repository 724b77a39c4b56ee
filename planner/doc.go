// Package planner turns a logical query into a plan over partitions.
//
// Planning has three steps. The rules rewrite the tree (planner/rules), its
// joins are ordered by estimated row counts, and then it is cut into stages
// wherever rows must move. Statistics and options change what a plan costs,
// never what it returns.
//
// It performs no I/O and knows nothing of actors. It may import messages and schema.
package planner
