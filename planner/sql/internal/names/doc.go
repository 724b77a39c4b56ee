// Package names finds the table or view that a name in SQL means, and suggests
// the nearest name when there is none.
//
// It may import lex and schema.
package names
