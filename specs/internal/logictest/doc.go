// Package logictest reads files in the format of SQLite's sqllogictest corpus and
// checks an engine against them.
//
// A record passes, fails, or is excused: it relies on a habit of SQLite's that
// Troupe rejects with an error. A wrong answer is never excused.
package logictest
