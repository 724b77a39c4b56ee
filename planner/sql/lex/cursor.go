package lex

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/troupe-db/troupe/schema"
)

// Cursor walks through a statement's tokens. The first failure sticks and moves
// the cursor to the end, where nothing matches. So a grammar reads straight on,
// and asks for Err once.
type Cursor struct {
	source *Source
	at     int
	err    error
	// Unsupported names the features behind keys that the grammar does not take.
	// Meeting one is reported by that name rather than as bad syntax.
	Unsupported map[string]string
}

// Cursor returns a cursor at the first token.
func (s *Source) Cursor() *Cursor { return &Cursor{source: s} }

// Err returns the first failure.
func (c *Cursor) Err() error { return c.err }

// Index is the position of the next token in the source's list.
func (c *Cursor) Index() int { return c.at }

// Peek returns the next token.
func (c *Cursor) Peek() Token { return c.source.Tokens[c.at] }

// Ahead returns the token that lies a distance behind the next one.
func (c *Cursor) Ahead(distance int) Token {
	return c.source.Tokens[min(c.at+distance, len(c.source.Tokens)-1)]
}

// Next passes the next token and returns it.
func (c *Cursor) Next() Token {
	token := c.Peek()
	if token.Kind != End {
		c.at++
	}
	return token
}

// SkipRest passes all the tokens that are left.
func (c *Cursor) SkipRest() { c.at = len(c.source.Tokens) - 1 }

// Since returns the text from a token up to the last one passed.
func (c *Cursor) Since(first Token) string {
	return c.source.Text[first.Start:max(first.Start, c.source.Tokens[max(c.at-1, 0)].End)]
}

// Sees reports whether the next tokens have these keys.
func (c *Cursor) Sees(keys ...string) bool {
	for i, key := range keys {
		if c.source.Tokens[c.at+i].Key != key { // The End token stops the loop in time.
			return false
		}
	}
	return true
}

// Accept passes the next tokens if they have these keys.
func (c *Cursor) Accept(keys ...string) bool {
	found := c.Sees(keys...)
	if found {
		c.at += len(keys)
	}
	return found
}

// AcceptOneOf passes the next token if it has one of the keys, and returns that key or "".
func (c *Cursor) AcceptOneOf(keys ...string) string {
	for _, key := range keys {
		if c.Accept(key) {
			return key
		}
	}
	return ""
}

// Expect passes tokens with these keys, or fails.
func (c *Cursor) Expect(keys ...string) {
	for _, key := range keys {
		if !c.Accept(key) {
			c.Unexpected(quote(key))
		}
	}
}

// ExpectOneOf passes a token with one of the keys and returns that key, or fails.
func (c *Cursor) ExpectOneOf(keys ...string) string {
	key := c.AcceptOneOf(keys...)
	if key == "" {
		last := len(keys) - 1
		c.Unexpected(strings.Join(keys[:last], ", ") + " or " + keys[last])
	}
	return key
}

// ExpectEnd fails unless the statement ends here, and returns the first failure.
func (c *Cursor) ExpectEnd() error {
	if c.Peek().Kind != End {
		c.Unexpected("the end of the statement")
	}
	return c.err
}

// Name passes a name, or fails.
func (c *Cursor) Name() Token {
	if !c.Peek().IsName() {
		c.Unexpected("a name")
	}
	return c.Next()
}

// Count passes a whole number without a sign, or fails.
func (c *Cursor) Count() int {
	count, err := strconv.ParseInt(c.Peek().Text, 10, 32)
	if c.Peek().Kind != Number || err != nil {
		c.Unexpected("a whole number")
	}
	c.Next()
	return int(count)
}

// List calls item for each of one or more items between commas.
func (c *Cursor) List(item func()) {
	for item(); c.Accept(","); {
		item()
	}
}

// Fail records a failure, unless err is nil.
func (c *Cursor) Fail(err error) {
	if c.err == nil && err != nil {
		c.err = err
		c.SkipRest()
	}
}

// Unexpected fails at the next token, saying what should stand there.
func (c *Cursor) Unexpected(expected string) {
	if c.err != nil {
		return
	}
	token := c.Peek()
	if feature, known := c.Unsupported[token.Key]; known {
		c.Fail(token.Unsupported(feature))
		return
	}
	c.Fail(token.Errorf(schema.CodeSyntax, "syntax error at %s: expected %s", c.source.Describe(token), expected))
}

// Describe names a token in an error.
func (s *Source) Describe(token Token) string {
	if token.Kind == End {
		return "the end of the statement"
	}
	return quote(s.Text[token.Start:token.End])
}

// quote shows the beginning of a piece of text.
func quote(text string) string { return fmt.Sprintf("%.40q", text) }
