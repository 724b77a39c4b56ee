// Package ddl reads CREATE, ALTER and DROP, and turns each into an edit of the
// catalog. Ignite's definitions share little with MySQL's, so they are read
// straight from the tokens; the expressions and queries in them go through the
// TiDB parser like any other.
//
// It may import bind, dialect, lex, names, planner/expr, planner/formula, planner/oql and schema.
package ddl
