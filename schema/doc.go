// Package schema says what data is: types, values, column vectors, their
// encodings, table definitions, errors and limits.
//
// It imports no other Troupe package and performs no I/O.
package schema
