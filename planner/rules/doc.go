// Package rules rewrites a logical query into an equal one that is simpler and
// cheaper to run. No rule looks at statistics or at where rows lie.
//
// The first rules are required: they remove everything that the executor has no
// operator for, such as subqueries, grouping sets and INTERSECT. The rest only
// save work, and each can be switched off by name without changing any answer.
//
// It may import planner/logical, planner/expr and schema.
package rules
