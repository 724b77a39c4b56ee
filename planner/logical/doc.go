// Package logical says what a query means, as a tree of relational operators.
// Front ends build the tree, the rules rewrite it, and the planner turns it
// into stages. Nothing here knows where rows lie.
//
// Every column has an id that is unique in its query and is defined by exactly
// one node. Expressions refer to columns by id, never by position, so a node
// may be moved or have its columns pruned without renumbering anything. A node
// appears once in a tree: bind a view or a CTE again for each reference to it.
//
// Any expression of a Filter, Project, Join, Values or Unnest, and the
// arguments of aggregate and window calls, may hold an expr.Subquery whose Plan
// is a Node. That node may refer to the columns of enclosing queries by their
// ids. Its Output is the subquery's select list.
//
// It may import planner/expr and schema.
package logical
