package mysql

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/troupe-db/troupe/planner/sql/lex"
	"github.com/troupe-db/troupe/remote/client"
	"github.com/troupe-db/troupe/schema"
)

// connectionFunctions are MySQL's functions that tell of the connection. They take no arguments.
var connectionFunctions = map[string]func(*connection) schema.Value{
	"DATABASE":       func(c *connection) schema.Value { return schema.StringValue(c.schema) },
	"SCHEMA":         func(c *connection) schema.Value { return schema.StringValue(c.schema) },
	"USER":           func(c *connection) schema.Value { return schema.StringValue(c.user) },
	"CURRENT_USER":   func(c *connection) schema.Value { return schema.StringValue(c.user) },
	"VERSION":        func(*connection) schema.Value { return schema.StringValue(serverVersion) },
	"CONNECTION_ID":  func(c *connection) schema.Value { return schema.IntValue(int64(c.wire.ConnectionID())) },
	"LAST_INSERT_ID": func(c *connection) schema.Value { return schema.IntValue(c.lastInsertID) },
}

// translate puts values in the place of variables and connectionFunctions, and respells
// binary strings and catalog queries. It leaves any other statement as it is.
func (c *connection) translate(text string) (string, error) {
	if len(text) > schema.MaxStatementBytes || !hasTellingBytes(text) || !hasTellingToken(text) {
		return text, nil
	}
	e := newEditor(text)
	for e.more() {
		if err := c.translateNext(e); err != nil {
			return "", err
		}
	}
	if e.tokens[0].Key == "SELECT" && slices.ContainsFunc(e.tokens, isInformationSchema) {
		return translateCatalogQuery(e.String()), nil
	}
	return e.String(), nil
}

// hasTellingBytes spares most statements the cost of being read as tokens. It errs on the side of true.
func hasTellingBytes(text string) bool {
	for i := range len(text) {
		switch rest := text[i+1:]; text[i] {
		case '@':
			return true
		case '_':
			if word := rest[:min(len(rest), len("BINARY"))]; strings.EqualFold(word, "BINARY") || strings.EqualFold(word, "SCHEMA") {
				return true
			}
		case '(': // An empty list of arguments may hold spaces and comments.
			if rest != "" && (rest[0] <= ' ' || rest[0] >= utf8.RuneSelf || strings.IndexByte(")/-", rest[0]) >= 0) {
				return true
			}
		}
	}
	return !utf8.ValidString(text)
}

// hasTellingToken spares most of the rest the memory of a list of tokens.
func hasTellingToken(text string) bool {
	for token := range lex.Tokens(text) {
		if token.Key == "@" || token.Key == "_BINARY" || connectionFunctions[token.Key] != nil || isRawBytes(token) || isInformationSchema(token) {
			return true
		}
	}
	return false
}

func isRawBytes(token lex.Token) bool {
	return token.Kind == lex.String && !utf8.ValidString(token.Text)
}

func isInformationSchema(token lex.Token) bool {
	return token.IsName() && strings.EqualFold(token.Text, schema.InformationSchema)
}

func (c *connection) translateNext(e *editor) error {
	switch token := e.ahead(0); {
	case token.Key == "@" && e.ahead(1).Key == "@":
		return c.translateVariable(e)
	case connectionFunctions[token.Key] != nil && e.ahead(1).Key == "(" && e.ahead(2).Key == ")":
		e.replaceValue(3, connectionFunctions[token.Key](c))
	case token.Key == "_BINARY" && (e.ahead(1).Kind == lex.String || e.ahead(1).Kind == lex.Bytes):
		e.replace(2, bytesLiteral(e.ahead(1).Text))
	case isRawBytes(token):
		e.replace(1, bytesLiteral(token.Text))
	default:
		e.keep()
	}
	return nil
}

// translateVariable replaces @@name or @@scope.name.
func (c *connection) translateVariable(e *editor) error {
	length := 3
	if e.ahead(3).Key == "." {
		length = 5
	}
	spelling := e.ahead(length - 1)
	name, err := findVariable(spelling.Text)
	switch {
	case err != nil:
		return spelling.Blame(err)
	case e.tokens[0].Key != "SET" || e.depth > 0 || e.ahead(length).Key != "=":
		e.replaceValue(length, c.variables.get(name))
	case e.ahead(2).Key == "GLOBAL":
		e.replace(length, " GLOBAL "+name)
	default:
		e.replace(length, " "+name)
	}
	return nil
}

func literal(value schema.Value) string {
	if value.Kind() <= schema.Double {
		return value.String()
	}
	return client.QuoteText(value.String())
}

func bytesLiteral(content string) string { return fmt.Sprintf(" X'%x'", content) }

func nesting(token lex.Token) int {
	switch token.Key {
	case "(":
		return 1
	case ")":
		return -1
	default:
		return 0
	}
}
