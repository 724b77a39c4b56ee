package fulltext

import (
	"slices"
	"strings"
)

// Query is a parsed text query. It never changes.
type Query struct {
	root  *node
	terms []*term
}

// occurrence is what a group asks of one of its members.
type occurrence uint8

const (
	optional occurrence = iota
	required
	prohibited
)

// node is a term, or else a group.
type node struct {
	term    *term
	members []*node
	occurs  occurrence
	boost   float64
}

// term is a word, a pattern for one, or a phrase.
type term struct {
	// number is its position in Query.terms.
	number int
	// source is the text that it was parsed from, without field or boost.
	source string
	// field is empty for all.
	field string
	// spans has one for each word of a phrase, and else just one.
	spans []Span
	// slop is how many positions a phrase's words may be out of place.
	slop int
}

// Needs tells an index where to look: a row that matches has, for each list, a word in one of its spans.
// There is at least one list, which is empty if nothing can match.
func (q *Query) Needs() [][]Span { return q.root.needs() }

func (n *node) needs() (lists [][]Span) {
	if n.term != nil {
		for _, span := range n.term.spans {
			lists = append(lists, []Span{span})
		}
		return lists
	}
	var either []Span
	for _, member := range n.members {
		switch member.occurs {
		case required:
			lists = append(lists, member.needs()...)
		case optional:
			either = append(either, slices.MaxFunc(member.needs(), byRarity)...)
		case prohibited:
		}
	}
	if lists == nil {
		return [][]Span{either}
	}
	return lists
}

// byRarity guesses that longer words are rarer.
func byRarity(a, b []Span) int {
	if len(a) != 1 || len(b) != 1 {
		return len(b) - len(a)
	}
	return len(a[0].Low) - len(b[0].Low)
}

// Loosened is a query for every row that has some term which adds to this one's scores. Those are the rows to take a census of.
func (q *Query) Loosened() string { return strings.Join(slices.Compact(q.root.sources(nil)), " ") }

func (n *node) sources(list []string) []string {
	if n.term != nil {
		return append(list, n.term.source)
	}
	for _, member := range n.members {
		if member.occurs != prohibited {
			list = member.sources(list)
		}
	}
	return list
}
