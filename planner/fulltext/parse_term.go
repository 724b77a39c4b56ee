package fulltext

import (
	"slices"
	"strconv"
	"strings"

	"github.com/troupe-db/troupe/schema"
)

// maxEdits is how far a fuzzy term may reach, and does unless it says otherwise.
const maxEdits = 2

var operators = []string{"AND", "OR", "NOT", "&&", "||"}

// terms reads what stands between operators.
func (p *parser) terms() []*term {
	switch {
	case p.accept(`"`):
		return p.phrase()
	case p.accept("/"):
		return p.pattern(p.enclosed("/"), matching)
	case p.accept("["):
		return p.between(true)
	case p.accept("{"):
		return p.between(false)
	}
	typed := p.until(termEnds)
	switch {
	case typed == "" || slices.Contains(operators, typed) || typed[0] == '+' || typed[0] == '-':
		p.fail(schema.CodeSyntax, "expected a word, a phrase or a group")
	case typed[0] == '*' || typed[0] == '?':
		p.fail(schema.CodeSyntax, "a word cannot start with a wildcard")
	case indexUnescaped(typed, "*?") < len(typed):
		return p.pattern(typed, wildcard)
	case p.accept("~"):
		return p.fuzzy(typed)
	}
	var terms []*term
	for _, span := range p.spansOf(typed) {
		terms = append(terms, &term{spans: []Span{span}})
	}
	return terms
}

func (p *parser) spansOf(typed string) (spans []Span) {
	words := AppendWords(nil, unescape(typed))
	if p.words += len(words); p.words > schema.MaxTextWords {
		p.fail(schema.CodeLimit, "the limit on words is %d", schema.MaxTextWords)
		return nil
	}
	for _, word := range words {
		spans = append(spans, exactly(word))
	}
	return spans
}

func (p *parser) phrase() []*term {
	phrase := &term{spans: p.spansOf(p.enclosed(`"`))}
	if p.accept("~") {
		phrase.slop = p.count(0, schema.MaxTextSlop)
	}
	if phrase.spans == nil {
		return nil
	}
	return []*term{phrase}
}

// count reads the number after a ~, if there is one.
func (p *parser) count(absent, most int) int {
	digits := p.until(termEnds)
	if digits == "" {
		return absent
	}
	count, err := strconv.Atoi(digits)
	if err != nil || count < 0 || count > most {
		p.fail(schema.CodeSyntax, "this ~ takes a whole number from 0 to %d", most)
	}
	return count
}

// pattern makes a term that stands for any number of words.
func (p *parser) pattern(typed string, compile func(string) (Span, error)) []*term {
	if p.patterns++; p.patterns > schema.MaxTextPatterns || len(typed) > schema.MaxTextWordBytes {
		p.fail(schema.CodeLimit, "the limit on wildcards, regular expressions, ranges and fuzzy words is %d, of %d bytes each",
			schema.MaxTextPatterns, schema.MaxTextWordBytes)
		return nil
	}
	span, err := compile(typed)
	if err != nil {
		p.fail(schema.CodeSyntax, "%v", err)
	}
	return []*term{{spans: []Span{span}}}
}

func (p *parser) fuzzy(typed string) []*term {
	near := &speller{word: []rune(fold(unescape(typed))), most: p.count(maxEdits, maxEdits)}
	return p.pattern(typed, func(string) (Span, error) {
		return Span{High: afterAll, near: near, Admits: func(word string) bool { return near.edits(word) <= near.most }}, nil
	})
}

// between reads "low TO high" and a closing bracket. A * leaves an end open.
func (p *parser) between(withLow bool) []*term {
	parts := strings.Fields(p.until("]}"))
	withHigh := p.accept("]")
	if !withHigh && !p.accept("}") || len(parts) != 3 || parts[1] != "TO" {
		p.fail(schema.CodeSyntax, "a range is written [low TO high] or {low TO high}")
		return nil
	}
	bound := func(typed, open string, after bool) string {
		word := fold(unescape(strings.Trim(typed, `"`)))
		switch {
		case typed == "*":
			return open
		case after:
			return justAfter(word)
		default:
			return word
		}
	}
	return p.pattern(parts[0]+parts[2], func(string) (Span, error) {
		return Span{Low: bound(parts[0], "", !withLow), High: bound(parts[2], afterAll, withHigh)}, nil
	})
}
