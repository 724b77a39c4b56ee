package fulltext

import (
	"math"
	"slices"
	"strings"

	"github.com/troupe-db/troupe/schema"
)

// Matcher applies a query to one row after another. It is for one goroutine.
type Matcher struct {
	query *Query
	// fields has the row's words, and searched has for each term those fields that it applies to.
	fields   [][]string
	searched [][][]string
	// weights has each term's rarity.
	weights []float64
	// positions has the places of each word of a phrase.
	positions [][]int
}

// NewMatcher parses a query over some fields.
func NewMatcher(text string, fields []string) (*Matcher, error) {
	query, err := Parse(text)
	if err != nil {
		return nil, err
	}
	m := &Matcher{query: query, fields: make([][]string, len(fields)), weights: make([]float64, len(query.terms))}
	for _, t := range query.terms {
		switch i := slices.IndexFunc(fields, func(name string) bool { return strings.EqualFold(name, t.field) }); {
		case t.field == "":
			m.searched = append(m.searched, m.fields)
		case i >= 0:
			m.searched = append(m.searched, m.fields[i:i+1])
		default:
			return nil, schema.Errorf(schema.CodeUnknownColumn, "the text query names the field %s, but searches only %s%s",
				t.field, strings.Join(fields, ", "), schema.Suggest(t.field, fields))
		}
	}
	m.Weigh(0, nil)
	return m, nil
}

// Read takes one field of the next row. The text must last while the row is asked about.
func (m *Matcher) Read(field int, text string) {
	m.fields[field] = AppendWords(m.fields[field][:0], text)
}

// Matches reports whether the row is in the query's answer.
func (m *Matcher) Matches() bool { return m.Score() > 0 }

// AppendHits appends the number of each term that the row has.
func (m *Matcher) AppendHits(numbers []int) []int {
	for _, t := range m.query.terms {
		if m.density(t) > 0 {
			numbers = append(numbers, t.number)
		}
	}
	return numbers
}

// Weigh takes a census: how many rows the table has, and how many have each term.
func (m *Matcher) Weigh(rows int64, hits map[int]int64) {
	for number := range m.weights {
		m.weights[number] = 1 + math.Log(float64(max(rows, hits[number])+1)/float64(hits[number]+1))
	}
}

// Score is above 0 just if the row matches. It depends on nothing but the row and the census.
func (m *Matcher) Score() float64 { return m.score(m.query.root) }

func (m *Matcher) score(n *node) (sum float64) {
	if n.term != nil {
		sum = m.density(n.term) * m.weights[n.term.number]
	}
	for _, member := range n.members {
		score := m.score(member)
		if member.occurs == required && score == 0 || member.occurs == prohibited && score > 0 {
			return 0
		}
		sum += score
	}
	if sum == 0 {
		return 0
	}
	return max(sum*n.boost, math.SmallestNonzeroFloat64) // However small its boosts, a match scores.
}

// density sums, over a term's fields, the root of the share of the words that are the term.
func (m *Matcher) density(t *term) (sum float64) {
	for _, words := range m.searched[t.number] {
		if count := m.count(t, words); count > 0 {
			sum += math.Sqrt(count / float64(len(words)))
		}
	}
	return sum
}

// count is how often some words have a term. An inexact find counts for less than one.
func (m *Matcher) count(t *term, words []string) (count float64) {
	if len(t.spans) > 1 {
		return m.countPhrase(t, words)
	}
	for _, word := range words {
		switch {
		case !t.spans[0].has(word):
		case t.spans[0].near != nil:
			count += 1 / float64(1+t.spans[0].near.edits(word))
		default:
			count++
		}
	}
	return count
}

func (m *Matcher) countPhrase(t *term, words []string) (count float64) {
	m.positions = schema.Sized(m.positions, len(t.spans))
	for i, span := range t.spans {
		m.positions[i] = m.positions[i][:0]
		for position, word := range words {
			if word == span.Low {
				m.positions[i] = append(m.positions[i], position)
			}
		}
		if len(m.positions[i]) == 0 {
			return 0
		}
	}
	var room [8]int
	for start := 1 - len(t.spans); start < len(words); start++ {
		if shift, found := m.place(t, start, room[:0]); found {
			count += 1 / float64(1+shift)
		}
	}
	return count
}

// place gives each word of a phrase the first free position from where it would be if the phrase began
// at start. It succeeds if some word is right there and none is further than the slop, and says how far the furthest is.
func (m *Matcher) place(t *term, start int, taken []int) (shift int, found bool) {
	for i, positions := range m.positions {
		next, _ := slices.BinarySearch(positions, start+i)
		for next < len(positions) && t.slop > 0 && slices.Contains(taken, positions[next]) {
			next++
		}
		if next == len(positions) || positions[next] > start+i+t.slop {
			return 0, false
		}
		taken, shift, found = append(taken, positions[next]), max(shift, positions[next]-start-i), found || positions[next] == start+i
	}
	return shift, found
}
