package fulltext

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/troupe-db/troupe/schema"
)

const (
	spaces = " \t\r\n\u3000"
	// termEnds are the characters that a term has only if they are escaped.
	termEnds = spaces + `!():^[]"{}~/`
	maxBoost = 1e6
)

// parser reads on after a failure, but finds no more text.
type parser struct {
	text, rest      string
	query           Query
	words, patterns int
	err             error
}

// Parse reads a query in the syntax of Lucene's classic parser. One without words matches nothing.
func Parse(text string) (*Query, error) {
	p := &parser{text: text, rest: text}
	if p.query.root = p.group("", 0); p.rest != "" {
		p.fail(schema.CodeSyntax, "this ) closes nothing")
	}
	return &p.query, p.err
}

func (p *parser) fail(code schema.Code, format string, args ...any) {
	if p.err == nil {
		at := utf8.RuneCountInString(p.text[:len(p.text)-len(p.rest)]) + 1
		p.err = schema.Within(schema.Errorf(code, format, args...), "at character %d of the text query", at)
	}
	p.rest = ""
}

func (p *parser) skipSpaces() { p.rest = strings.TrimLeft(p.rest, spaces) }

// accept passes any one of some signs or keywords.
func (p *parser) accept(choices ...string) bool {
	p.skipSpaces()
	return slices.ContainsFunc(choices, func(choice string) bool {
		rest, found := strings.CutPrefix(p.rest, choice)
		if found && unicode.IsLetter(rune(choice[0])) {
			found = indexUnescaped(rest, termEnds) == 0
		}
		if found {
			p.rest = rest
		}
		return found
	})
}

// until passes, and returns as typed, all before the first of some characters that is not escaped.
func (p *parser) until(ends string) string {
	passed := p.rest[:indexUnescaped(p.rest, ends)]
	p.rest = p.rest[len(passed):]
	if (len(passed)-len(strings.TrimRight(passed, `\`)))%2 == 1 {
		p.fail(schema.CodeSyntax, `the last \ escapes nothing`)
	}
	return passed
}

// enclosed passes all up to a closing sign, and the sign.
func (p *parser) enclosed(closing string) string {
	inside := p.until(closing)
	p.expect(closing)
	return inside
}

func (p *parser) expect(sign string) {
	if !p.accept(sign) {
		p.fail(schema.CodeSyntax, "expected %s", sign)
	}
}

// group reads members up to a parenthesis or the end. As in Lucene, operators have no
// precedence: AND makes both its neighbours required, and OR changes nothing.
func (p *parser) group(field string, depth int) *node {
	group := &node{boost: 1}
	if depth > schema.MaxTextDepth {
		p.fail(schema.CodeLimit, "the limit on nested parentheses is %d", schema.MaxTextDepth)
	}
	for first := true; ; first = false {
		if p.skipSpaces(); p.rest == "" || p.rest[0] == ')' {
			return group
		}
		and := !first && p.accept("AND", "&&")
		if !first && !and {
			p.accept("OR", "||")
		}
		if last := len(group.members) - 1; and && last >= 0 && group.members[last].occurs == optional {
			group.members[last].occurs = required
		}
		occurs := optional
		if p.accept("NOT", "-", "!") {
			occurs = prohibited
		} else if p.accept("+") || and {
			occurs = required
		}
		if member := p.member(field, depth); member.term != nil || member.members != nil {
			member.occurs, group.members = occurs, append(group.members, member)
		}
	}
}

// member reads a term or a group, with its field and its boost. The node is empty if there is no word in it.
func (p *parser) member(field string, depth int) (member *node) {
	p.skipSpaces()
	if end := indexUnescaped(p.rest, termEnds); end > 0 && strings.HasPrefix(p.rest[end:], ":") {
		field, p.rest = unescape(p.rest[:end]), p.rest[end+1:]
	}
	if p.accept("(") {
		member = p.group(field, depth+1)
		p.expect(")")
	} else {
		member = p.leaf(field)
	}
	if p.accept("^") {
		boost, err := strconv.ParseFloat(p.until(termEnds), 64)
		if member.boost = boost; err != nil || !(boost > 0 && boost <= maxBoost) {
			p.fail(schema.CodeSyntax, "a boost is a number above 0, up to %d", int(maxBoost))
		}
	}
	return member
}

// leaf reads a term. One that is several words, such as wi-fi, is a group of them.
func (p *parser) leaf(field string) *node {
	start, leaf := p.rest, &node{boost: 1}
	for _, t := range p.terms() {
		t.number, t.field, t.source = len(p.query.terms), field, start[:len(start)-len(p.rest)]
		p.query.terms, leaf.members = append(p.query.terms, t), append(leaf.members, &node{term: t, boost: 1})
	}
	if len(leaf.members) == 1 {
		return leaf.members[0]
	}
	return leaf
}

// indexUnescaped is the length of a text that has none of the characters.
func indexUnescaped(text, characters string) int {
	escaped := false
	for i, r := range text {
		if !escaped && strings.ContainsRune(characters, r) {
			return i
		}
		escaped = !escaped && r == '\\'
	}
	return len(text)
}

func unescape(text string) string {
	escaped := false
	return strings.Map(func(r rune) rune {
		if escaped = !escaped && r == '\\'; escaped {
			return -1
		}
		return r
	}, text)
}
