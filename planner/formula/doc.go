// Package formula defines what a computed index holds: the values of an expression for a row,
// perhaps once for each element of its collections. The planner matches queries against a
// [Formula], and the partitions evaluate the same one, so the two cannot disagree.
//
// The catalog keeps a formula bound, so it means the same after columns are added or renamed.
// It may import expr, messages and schema.
package formula
