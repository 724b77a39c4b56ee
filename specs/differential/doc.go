// Package differential checks Troupe's SQL against SQLite, an independent engine. It is for tests only.
//
// One seed decides the tables, their placement, indexes and rows, and a stream of
// queries and writes. The generator keeps to what both engines define alike, and
// leaves no query a choice of answers: numbers are multiples of a quarter, which
// floats hold exactly, and every order that matters is total.
package differential
