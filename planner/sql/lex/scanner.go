package lex

import (
	"encoding/hex"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/troupe-db/troupe/schema"
)

const byteOrderMark = '\uFEFF'

// longSymbols are the symbols of several characters, the longest first.
var longSymbols = []string{"<=>", "->>", "<=", ">=", "<>", "!=", "||", "::", "->", "<<", ">>", "&&", ":="}

// scanner reads one token at a time. After an error it stands behind the bad
// token, so a script can be split around it.
type scanner struct {
	text string
	at   int
	oql  bool
}

func (s *scanner) next() (Token, error) {
	closed := s.skipBlanks()
	token := Token{Start: s.at, source: s.text}
	if !closed {
		s.at = len(s.text)
		return token, token.Errorf(schema.CodeSyntax, "the comment is never closed")
	}
	var problem string
	token.Kind, token.Text, problem = s.read()
	token.End = s.at
	if problem != "" {
		return token, token.Errorf(schema.CodeSyntax, "%s", problem)
	}
	switch token.Kind {
	case Word:
		token.Key = strings.ToUpper(token.Text)
	case Symbol:
		token.Key = token.Text
	default:
	}
	return token, nil
}

// skipBlanks passes spaces and comments. It stops at a comment that has no end, and reports false.
func (s *scanner) skipBlanks() bool {
	for {
		switch rest := s.text[s.at:]; {
		case rest == "" || surelyStartsToken(rest[0]):
			return true
		case rest[0] == ' ':
			s.at++
		case strings.HasPrefix(rest, "--"):
			s.take(func(r rune) bool { return r != '\n' && r != '\r' })
		case strings.HasPrefix(rest, "/*"):
			length := strings.Index(rest[2:], "*/")
			if length < 0 {
				return false
			}
			s.at += length + len("/**/")
		case s.take(isSpace) == "":
			return true
		}
	}
}

func (s *scanner) read() (kind Kind, text, problem string) {
	rest := s.text[s.at:]
	if rest != "" && (rest[0] == ',' || rest[0] == '(' || rest[0] == ')') { // Half the tokens of a long statement.
		s.at++
		return Symbol, rest[:1], ""
	}
	first, width := utf8.DecodeRuneInString(rest)
	second, _ := utf8.DecodeRuneInString(rest[width:])
	switch {
	case rest == "":
		return End, "", ""
	case first == '\'':
		return s.quoted(String, "string")
	case first == '"' || first == '`':
		return s.quoted(QuotedName, "quoted name")
	case second == '\'' && (first == 'N' || first == 'n'):
		s.at++
		return s.quoted(String, "string")
	case second == '\'' && (first == 'X' || first == 'x'):
		s.at++
		return s.bytes()
	case first == '$' && second == '$':
		return s.dollarQuoted()
	case first == '?' || first == '$' && isDigit(second):
		s.at++
		return Parameter, rest[:1+len(s.take(isDigit))], ""
	case isDigit(first) || first == '.' && isDigit(second):
		return s.number()
	case first == '_' || unicode.IsLetter(first):
		return Word, s.take(isWordPart), ""
	}
	for _, symbol := range longSymbols {
		if strings.HasPrefix(rest, symbol) {
			width = len(symbol)
			break
		}
	}
	s.at += width
	return Symbol, rest[:width], ""
}

// quoted reads up to the closing quote. A doubled quote stands for itself.
func (s *scanner) quoted(kind Kind, what string) (_ Kind, text, problem string) {
	quote := s.text[s.at : s.at+1]
	start := s.at + 1
	for s.at < len(s.text) && s.text[s.at] == quote[0] {
		length := strings.Index(s.text[s.at+1:], quote)
		if length < 0 {
			s.at = len(s.text)
			return kind, "", "the " + what + " is never closed"
		}
		s.at += length + 2
	}
	if text = s.text[start : s.at-1]; strings.Contains(text, quote) {
		text = strings.ReplaceAll(text, quote+quote, quote)
	}
	if kind == QuotedName && text == "" {
		return kind, "", "a name cannot be empty; write '' for an empty string"
	}
	return kind, text, ""
}

func (s *scanner) dollarQuoted() (kind Kind, text, problem string) {
	text, rest, closed := strings.Cut(s.text[s.at+2:], "$$")
	s.at = len(s.text) - len(rest)
	if !closed {
		return String, "", "the string is never closed"
	}
	return String, text, ""
}

func (s *scanner) bytes() (kind Kind, text, problem string) {
	_, digits, problem := s.quoted(String, "string")
	decoded, err := hex.DecodeString(digits)
	if err != nil {
		problem = "a binary string takes pairs of hexadecimal digits"
	}
	return Bytes, string(decoded), problem
}

func (s *scanner) number() (kind Kind, text, problem string) {
	start := s.at
	s.take(isDigit)
	if s.skipOneOf(".") {
		s.take(isDigit)
	}
	complete := true
	if s.skipOneOf("eE") {
		s.skipOneOf("+-")
		complete = s.take(isDigit) != ""
	}
	if s.oql {
		s.skipOneOf("lLfFdD")
	}
	if s.take(isWordPart) != "" || !complete {
		problem = quote(s.text[start:s.at]) + " is not a number"
	}
	return Number, s.text[start:s.at], problem
}

func (s *scanner) skipOneOf(characters string) bool {
	found := s.at < len(s.text) && strings.IndexByte(characters, s.text[s.at]) >= 0
	if found {
		s.at++
	}
	return found
}

// take passes and returns the longest run of characters that belong.
func (s *scanner) take(belongs func(rune) bool) string {
	rest := s.text[s.at:]
	for length, r := range rest {
		if !belongs(r) {
			rest = rest[:length]
			break
		}
	}
	s.at += len(rest)
	return rest
}

// surelyStartsToken reports visible ASCII that begins no comment.
func surelyStartsToken(b byte) bool { return '!' <= b && b <= '~' && b != '-' && b != '/' }

func isSpace(r rune) bool { return unicode.IsSpace(r) || r == byteOrderMark }

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func isWordPart(r rune) bool {
	return r == '_' || r == '$' || unicode.IsLetter(r) || unicode.IsDigit(r) || r >= utf8.RuneSelf && unicode.IsMark(r)
}
