package mysql

import (
	"strings"
	"unicode/utf8"

	"github.com/troupe-db/troupe/planner/sql/lex"
	"github.com/troupe-db/troupe/remote/client"
	"github.com/troupe-db/troupe/schema"
)

// Where backslashes do not escape, MySQL's Connector/J writes a string that holds any of these as x'hex',
// just as it writes bytes. Stored as it stands, O'Brien would become 4f27427269656e.
const hexEscaped = "\x00\n\r\\'\"\x1a"

func mayBeHexText(text string, token lex.Token) bool {
	return token.Kind == lex.Bytes && text[token.Start] == 'x' && strings.ContainsAny(token.Text, hexEscaped) && utf8.ValidString(token.Text)
}

// restoreHexText makes strings again of such literals, except where the statement wants bytes.
// It learns that by having the statement described with parameters in their places.
func (c *connection) restoreHexText(text string) string {
	if !strings.Contains(text, "x'") || len(text) > schema.MaxStatementBytes {
		return text
	}
	probe, count := replaceHexText(text, func(int, string) string { return " ? " })
	if count == 0 {
		return text
	}
	heading, _ := c.session.describe(probe, count) // Running the statement will tell what is wrong with it.
	restored, _ := replaceHexText(text, func(number int, content string) string {
		if number < len(heading.Parameters) {
			if kind := heading.Parameters[number].Type().Kind; kind == schema.Binary || kind == schema.UUID {
				return bytesLiteral(content)
			}
		}
		return " " + client.QuoteText(content)
	})
	return restored
}

func replaceHexText(text string, replacement func(number int, content string) string) (replaced string, count int) {
	e := newEditor(text)
	for e.more() {
		if token := e.ahead(0); mayBeHexText(text, token) {
			e.replace(1, replacement(count, token.Text))
			count++
		} else {
			e.keep()
		}
	}
	return e.String(), count
}
