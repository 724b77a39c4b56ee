// Package mapping translates between Go values and Troupe's: single values,
// documents, and whole structs as the columns that their tags describe.
//
// It imports only schema.
package mapping
