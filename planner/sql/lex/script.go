package lex

import (
	"iter"
	"strings"
)

// Cut slices a script around its first semicolon outside strings, quoted names
// and comments. Without one it returns script, "" and false. It finds no fault
// with a statement: that is left to whoever runs it.
func Cut(script string) (statement, rest string, found bool) {
	for s := (scanner{text: script}); s.at < len(script); {
		if token, _ := s.next(); token.Key == ";" {
			return script[:token.Start], script[token.End:], true
		}
	}
	return script, "", false
}

// Tokens yields a text's tokens, without the End. Like Cut it finds no fault, not even with bytes that are no UTF-8.
func Tokens(text string) iter.Seq[Token] {
	return func(yield func(Token) bool) {
		for s := (scanner{text: text}); ; {
			if token, _ := s.next(); token.Kind == End || !yield(token) {
				return
			}
		}
	}
}

// Trim removes the spaces and comments before a statement. It returns "" if there is nothing else.
func Trim(statement string) string {
	s := scanner{text: statement}
	s.skipBlanks()
	return statement[s.at:]
}

// Split yields the statements of a script, without their semicolons. It leaves out empty ones.
func Split(script string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest := script; rest != ""; {
			var statement string
			statement, rest, _ = Cut(rest)
			statement = strings.TrimRightFunc(Trim(statement), isSpace)
			if statement != "" && !yield(statement) {
				return
			}
		}
	}
}
