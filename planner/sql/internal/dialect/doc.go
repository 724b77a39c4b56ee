// Package dialect makes the TiDB parser, which reads MySQL, read Troupe's SQL.
//
// The adapter walks the user's tokens and writes the statement again in a small
// part of MySQL's grammar. It copies only what it knows, so no MySQL habit slips
// through to be misread. TiDB sees nothing but the statement's shape:
//
//   - Each name and literal is replaced by the number of its token. MySQL's
//     reserved words, escapes and number formats therefore never matter, and each
//     leaf of the tree knows its place in the user's text.
//   - What MySQL lacks rides on a [Carrier]: a call to a function whose name is
//     no number, which no user can write.
//   - Each token stands on a line of its own, so a syntax error's line names it.
//
// For example, SELECT a::INT FROM t ORDER BY b NULLS LAST becomes
//
//	SELECT `cast`(`1`, 3) AS `11` FROM `5` ORDER BY `nulls last`(`8`)
//
// A few MySQL forms stand for others: | is concatenation, STRAIGHT_JOIN is a
// full join, REPLACE is MERGE, and a frame's offset is wrapped in an INTERVAL.
// [Tree.Call] takes apart the forms that carry DISTINCT, FILTER and OVER.
//
// It may import the TiDB parser, lex and schema.
package dialect
