// Package names finds the table, view, column or index that a name in SQL means.
//
// It may import lex and schema.
package names
