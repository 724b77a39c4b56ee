package fulltext

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

// afterAll sorts after every word, since no UTF-8 has this byte.
const afterAll = "\xff"

// Span is a set of words: those from Low, and before High, that Admits.
type Span struct {
	Low, High string
	// Admits is nil if all do.
	Admits func(word string) bool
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

// speller counts the edits from one word to others: insertions, deletions, substitutions, and swaps of neighbours.
type speller struct {
	word []rune
	most int
}

// edits is more than most for any word that is too far.
func (s speller) edits(word string) int {
	if gap := utf8.RuneCountInString(word) - len(s.word); gap > s.most || -gap > s.most {
		return s.most + 1
	}
	other := make([]rune, 0, 16) // On the stack, for most words.
	for _, r := range word {
		other = append(other, r)
	}
	return distance(s.word, other, s.most)
}

// distance tries each kind of edit at the first difference, which is quick since the budget is at most two.
func distance(a, b []rune, budget int) int {
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	switch {
	case len(a) == 0 || len(b) == 0:
		return len(a) + len(b)
	case budget == 0:
		return 1
	case budget == 1 && len(a) > 2 && len(b) > 2 && a[len(a)-1] != b[len(b)-1]:
		return 2 // One edit cannot mend both ends.
	}
	rest := min(distance(a[1:], b[1:], budget-1), distance(a[1:], b, budget-1), distance(a, b[1:], budget-1))
	if len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0] {
		rest = min(rest, distance(a[2:], b[2:], budget-1))
	}
	return 1 + rest
}
