package mysql

import (
	"slices"
	"strings"

	"github.com/troupe-db/troupe/planner/sql/lex"
	"github.com/troupe-db/troupe/remote/client"
	"github.com/troupe-db/troupe/schema"
)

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
