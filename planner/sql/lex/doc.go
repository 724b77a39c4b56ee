// Package lex cuts SQL text into tokens, and scripts into statements. Every
// token remembers where it stands in the user's text, so that errors can point
// there.
//
// It may import only schema: clients split scripts without the parser.
package lex
