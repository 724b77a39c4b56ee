// Package bind resolves the names and types in a parsed query or write, and
// builds its logical plan. It lowers nothing but syntax: subqueries stay in
// their expressions, for the rules to turn into joins.
//
// A plan node may appear only once in a tree. So whatever is used twice, be it
// a view, a CTE or the operand of BETWEEN, is bound twice from its syntax, and a
// budget stops a short text from growing into a huge plan.
//
// A long INSERT of plain values has a short cut, [Bulk].
//
// It may import dialect, lex, names, planner/logical, planner/expr and schema.
package bind
