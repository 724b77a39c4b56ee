// Package sql turns the text of a statement into what it asks for: a logical
// plan, an edit of the catalog, or a command to the session.
//
// The work is shared among its folders. lex cuts text into tokens; dialect has
// the TiDB parser build a tree of a query or write; bind resolves that tree's
// names and types into a plan; and ddl reads definitions.
//
// It may import the other planner packages and schema. It performs no I/O.
package sql
