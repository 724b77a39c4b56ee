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
	if len(text) > schema.MaxStatementBytes || !mayNeedTranslation(text) {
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

// mayNeedTranslation spares most statements the cost of a list of tokens.
func mayNeedTranslation(text string) bool {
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

// editor copies a statement token by token, replacing some.
type editor struct {
	text   string
	tokens []lex.Token
	// at is the next token, and depth the number of parentheses open before it.
	at, depth int
	// selecting says that the next token is in the outermost select list.
	selecting bool
	// copied is how much of the text has been dealt with.
	copied int
	strings.Builder
}

func newEditor(text string) *editor {
	return &editor{text: text, tokens: slices.Collect(lex.Tokens(text))}
}

func (e *editor) more() bool { return e.at < len(e.tokens) }

// ahead returns a token by its distance from the next, or one of kind End.
func (e *editor) ahead(distance int) lex.Token {
	if at := e.at + distance; 0 <= at && at < len(e.tokens) {
		return e.tokens[at]
	}
	return lex.Token{}
}

func (e *editor) keep() {
	token := e.ahead(0)
	if e.depth += nesting(token); e.depth == 0 && (token.Key == "SELECT" || token.Key == "FROM") {
		e.selecting = token.Key == "SELECT"
	}
	e.replace(1, e.text[token.Start:token.End])
}

// replace passes some tokens, which must close what they open, and writes other text for them.
func (e *editor) replace(count int, text string) {
	e.WriteString(e.text[e.copied:e.ahead(0).Start])
	e.WriteString(text)
	e.copied = e.ahead(count - 1).End
	e.at += count
}

// replaceValue is like replace. A column that is only those tokens keeps them as its name.
func (e *editor) replaceValue(count int, value schema.Value) {
	text, before, after := " "+literal(value), e.ahead(-1).Key, e.ahead(count)
	if e.selecting && e.depth == 0 && (before == "SELECT" || before == ",") &&
		(after.Kind == lex.End || slices.Contains([]string{",", ";", "FROM", "LIMIT"}, after.Key)) {
		text += " AS " + client.QuoteName(e.text[e.ahead(0).Start:e.ahead(count-1).End])
	}
	e.replace(count, text)
}
