// Package syntax reads the text of an OQL query as a tree. It looks up no name.
//
// It may import planner/sql/lex and schema.
package syntax
