package fulltext

import (
	"regexp"
	"strings"
)

// afterAll sorts after every word, since no UTF-8 has this byte.
const afterAll = "\xff"

// Span is a set of words: those from Low, and before High, that Admits.
type Span struct {
	Low, High string
	// Admits is nil if all do.
	Admits func(word string) bool
	// near is set if the words are those near one.
	near *speller
}

// After returns a string above a word, with no word of the span in between. An index can skip there.
func (s Span) After(word string) string {
	if s.near != nil {
		return s.near.after(word)
	}
	return justAfter(word)
}

func (s Span) has(word string) bool {
	return s.Low <= word && word < s.High && (s.Admits == nil || s.Admits(word))
}

// justAfter is the least string greater than a word. No word has a control character,
// so it is also greater than the word with a zero byte at its end, which is its key in an index.
func justAfter(word string) string { return word + "\x01" }

func exactly(word string) Span { return Span{Low: word, High: justAfter(word)} }

func startingWith(prefix string) Span { return Span{Low: prefix, High: prefix + afterAll} }

// matching is the words that a regular expression matches whole.
func matching(pattern string) (Span, error) {
	compiled, err := regexp.Compile(pattern)
	if err != nil {
		return Span{}, err
	}
	compiled.Longest()
	prefix, _ := compiled.LiteralPrefix()
	span := startingWith(prefix)
	span.Admits = func(word string) bool {
		found := compiled.FindStringIndex(word)
		return found != nil && found[1]-found[0] == len(word)
	}
	return span, nil
}

// wildcard is the words that fit a term, as typed, in which ? is any character and * any number of them.
func wildcard(term string) (Span, error) {
	var pattern strings.Builder
	for first := true; ; first = false {
		end := indexUnescaped(term, "*?")
		literal := fold(unescape(term[:end]))
		switch pattern.WriteString(regexp.QuoteMeta(literal)); {
		case first && term[end:] == "*":
			return startingWith(literal), nil
		case end == len(term):
			return matching(pattern.String())
		case term[end] == '*':
			pattern.WriteString(".*")
		default:
			pattern.WriteString(".")
		}
		term = term[end+1:]
	}
}
