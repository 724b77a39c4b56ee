package lex

import (
	"strconv"
	"unicode/utf8"

	"github.com/troupe-db/troupe/schema"
)

// Source is one statement and its tokens.
type Source struct {
	Text string
	// Tokens ends with a token of kind End. In SQL it holds no semicolon.
	Tokens []Token
	// Parameters is the number of arguments that the statement takes.
	Parameters int

	numbered bool // Whether parameters are written ?1 or $1 rather than ?.
}

// shortText is the length up to which the number of tokens is guessed rather than counted.
const shortText = 4096

// Scan reads one statement, which may end with semicolons.
func Scan(text string) (*Source, error) { return scan(scanner{text: text}) }

// ScanOQL is Scan for OQL, in which a number may end in L, F or D, and a semicolon is a token.
func ScanOQL(text string) (*Source, error) { return scan(scanner{text: text, oql: true}) }

// Outline is what can be said of a statement without the memory that its tokens take.
type Outline struct {
	// First is the key of the first token.
	First              string
	Tokens, Parameters int
}

// OutlineOf fails only where Scan would.
func OutlineOf(text string) (Outline, error) { return outline(scanner{text: text}) }

// OutlineOfOQL fails only where ScanOQL would.
func OutlineOfOQL(text string) (Outline, error) { return outline(scanner{text: text, oql: true}) }

func outline(s scanner) (o Outline, err error) {
	if err := checkText(s.text); err != nil {
		return o, err
	}
	var numbering Source
	for depth := 0; err == nil && s.at < len(s.text); o.Tokens++ {
		var token Token
		switch token, err = s.next(); {
		case token.Kind == Parameter && err == nil:
			_, err = numbering.number(token)
		case token.Key == ")":
			depth--
		case token.Key == "(":
			if depth++; depth > schema.MaxNesting {
				err = token.TooDeep()
			}
		}
		if o.Tokens == 0 {
			o.First = token.Key
		}
	}
	o.Parameters = numbering.Parameters
	return o, err
}

func scan(s scanner) (*Source, error) {
	text := s.text
	if err := checkText(text); err != nil {
		return nil, err
	}
	room, err := roomForTokens(s)
	if err != nil {
		return nil, err
	}
	source := &Source{Text: text, Tokens: make([]Token, 0, room)}
	ended := false
	for {
		token, err := s.next()
		switch {
		case err != nil:
			return nil, err
		case token.Key == ";" && !s.oql:
			ended = len(source.Tokens) > 0
			continue
		case token.Kind == End:
			source.finish(token)
			return source, nil
		case ended:
			return nil, token.Errorf(schema.CodeSyntax, "a second statement begins here; send one at a time")
		case token.Kind == Parameter:
			if token.Index, err = source.number(token); err != nil {
				return nil, err
			}
		}
		source.Tokens = append(source.Tokens, token)
	}
}

// roomForTokens sizes the list of tokens. Growing one of millions would take several times
// its memory, so a long text is read twice, and refused at once if it nests too deeply.
func roomForTokens(s scanner) (int, error) {
	text := s.text
	if len(text) <= shortText {
		return len(text)/3 + 2, nil
	}
	whole, err := outline(s)
	return whole.Tokens + 1, err
}

func checkText(text string) error {
	if len(text) > schema.MaxStatementBytes {
		return schema.Errorf(schema.CodeLimit, "the statement has %d bytes; the limit on statement text is %d",
			len(text), schema.MaxStatementBytes)
	}
	if utf8.ValidString(text) {
		return nil
	}
	at := 0
	for {
		r, width := utf8.DecodeRuneInString(text[at:])
		if r == utf8.RuneError && width == 1 {
			return Token{Start: at, source: text}.Errorf(schema.CodeSyntax, "the statement is not valid UTF-8")
		}
		at += width
	}
}

// finish puts the end right behind the last token, where an error about it reads best.
func (s *Source) finish(end Token) {
	if count := len(s.Tokens); count > 0 {
		end.Start, end.End = s.Tokens[count-1].End, s.Tokens[count-1].End
	}
	s.Tokens = append(s.Tokens, end)
}

// number decides which argument a parameter reads.
func (s *Source) number(parameter Token) (int, error) {
	numbered := parameter.Text != "?"
	if s.Parameters > 0 && numbered != s.numbered {
		return 0, parameter.Errorf(schema.CodeSyntax, "a statement cannot mix ? with numbered parameters")
	}
	s.numbered = numbered
	number := s.Parameters + 1
	if numbered {
		number, _ = strconv.Atoi(parameter.Text[1:]) // Too many digits give the largest int.
	}
	switch {
	case number < 1:
		return 0, parameter.Errorf(schema.CodeSyntax, "parameters count from 1")
	case number > schema.MaxParameters:
		return 0, parameter.Errorf(schema.CodeLimit, "the limit on a statement's parameters is %d", schema.MaxParameters)
	}
	s.Parameters = max(s.Parameters, number)
	return number - 1, nil
}
