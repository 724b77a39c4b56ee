// Package group computes aggregates.
//
// [Aggregate] is the operator: it numbers the groups and spills those for which
// there is no room. An [Accumulator] computes one call for all groups at once,
// with its state in flat arrays indexed by group. Windows use it too.
package group
