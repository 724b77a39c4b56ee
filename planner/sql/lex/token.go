package lex

import (
	"strings"
	"unicode/utf8"

	"github.com/troupe-db/troupe/schema"
)

// Kind is the sort of a token.
type Kind uint8

// The kinds of token.
const (
	End        Kind = iota // Follows the last token.
	Word                   // A keyword or a bare name.
	QuotedName             // "x" or `x`.
	String                 // 'x', N'x' or $$x$$.
	Bytes                  // X'78'.
	Number                 // 7, 1.5 or 2e3.
	Parameter              // ?, ?1 or $1.
	Symbol                 // An operator or punctuation.
)

// Token is one word, literal or symbol.
type Token struct {
	Kind Kind
	// Text is the token as written, but without quotes and escapes.
	Text string
	// Key is what grammars match: a word in upper case, or a symbol. It is empty
	// for the other kinds, so that nothing quoted is ever taken for a keyword.
	Key string
	// Start and End are byte offsets in the source.
	Start, End int
	// Index is the argument that a parameter reads, counting from 0.
	Index int

	source string
}

// IsName reports whether the token can name something.
func (t Token) IsName() bool { return t.Kind == Word || t.Kind == QuotedName }

// IsLiteral reports whether the token is a number, a string or bytes.
func (t Token) IsLiteral() bool { return t.Kind == Number || t.Kind == String || t.Kind == Bytes }

// Errorf returns an error that points at the token.
func (t Token) Errorf(code schema.Code, format string, args ...any) error {
	return t.Blame(schema.Errorf(code, format, args...))
}

// Unsupported returns the error that refuses a feature, pointing at the token.
func (t Token) Unsupported(feature string) error {
	return t.Errorf(schema.CodeUnsupported, "%s is not supported", feature)
}

// TooDeep returns the error for nesting past the limit, pointing at the token.
func (t Token) TooDeep() error {
	return t.Errorf(schema.CodeLimit, "the limit on nesting is %d levels", schema.MaxNesting)
}

// Blame points an error at the token, unless it is nil or already points somewhere.
func (t Token) Blame(err error) error {
	if err == nil || t.source == "" || schema.AsError(err).Line > 0 {
		return err
	}
	before := strings.TrimPrefix(t.source[:t.Start], string(byteOrderMark))
	located := *schema.AsError(err)
	located.Line = 1 + strings.Count(before, "\n")
	located.Column = 1 + utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:])
	return &located
}
