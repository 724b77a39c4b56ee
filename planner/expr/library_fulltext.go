package expr

import (
	"fmt"
	"slices"
	"strings"

	"github.com/troupe-db/troupe/planner/fulltext"
	"github.com/troupe-db/troupe/schema"
)

// The parts of MATCH ... AGAINST. A field is two arguments, a constant name and a text.
const (
	OpTextMatch    Op = "TEXT MATCH"    // (query, field...)
	OpTextLoosened Op = "TEXT LOOSENED" // (query): the query for the rows to take a census of.
	OpTextHits     Op = "TEXT HITS"     // (query, field...): the list of the numbers of the terms that the row has.
	OpTextScore    Op = "TEXT SCORE"    // (query, rows in the table, census, field...), where a census is "term:rows,...".
)

var fulltextOperators = definitions{
	OpTextMatch:    {signature: takes(text, text).orMore().gives(schema.Boolean), compute: overFields(1, textMatch), acceptsNull: true},
	OpTextLoosened: {signature: takes(text).gives(schema.Varchar), compute: textLoosened},
	OpTextHits:     {signature: takes(text, text).orMore().gives(schema.JSON), compute: overFields(1, textHits), acceptsNull: true},
	OpTextScore: {
		signature: takes(text, integer, text, text).orMore().gives(schema.Double), compute: overFields(3, textScore), acceptsNull: true,
	},
}

// textSearch is what a call keeps from row to row.
type textSearch struct {
	*fulltext.Matcher
	hits []int
	// rows and census are what the matcher last weighed.
	rows   int64
	census string
}

// overFields makes a function of a query and the fields from some argument on, in which NULL is a text without words.
func overFields(first int, answer func(*invocation, *textSearch) (schema.Value, error)) func(*invocation) (schema.Value, error) {
	return func(in *invocation) (schema.Value, error) {
		if in.args[0].IsNull() {
			return schema.Value{}, nil
		}
		fields := in.args[first:]
		search, err := remembered(in, in.text(0), "", func(query, _ string) (*textSearch, error) {
			var names []string
			for field := range slices.Chunk(fields, 2) {
				names = append(names, field[0].Text())
			}
			matcher, err := fulltext.NewMatcher(query, names)
			return &textSearch{Matcher: matcher}, err
		})
		if err != nil {
			return schema.Value{}, err
		}
		for i := 1; i < len(fields); i += 2 {
			search.Read(i/2, fields[i].Text())
		}
		return answer(in, search)
	}
}

func textMatch(_ *invocation, search *textSearch) (schema.Value, error) {
	return schema.BoolValue(search.Matches()), nil
}

func textLoosened(in *invocation) (schema.Value, error) {
	return remembered(in, in.text(0), "", func(text, _ string) (schema.Value, error) {
		query, err := fulltext.Parse(text)
		return schema.StringValue(query.Loosened()), err
	})
}

func textHits(_ *invocation, search *textSearch) (schema.Value, error) {
	search.hits = search.AppendHits(search.hits[:0])
	numbers := make([]schema.Value, len(search.hits))
	for i, number := range search.hits {
		numbers[i] = schema.IntValue(int64(number))
	}
	return schema.ListValue(numbers), nil
}

func textScore(in *invocation, search *textSearch) (schema.Value, error) {
	if rows, census := in.integer(1), in.text(2); rows != search.rows || census != search.census {
		hits := map[int]int64{}
		for entry := range strings.FieldsFuncSeq(census, func(r rune) bool { return r == ',' }) {
			var term int
			var count int64
			if _, err := fmt.Sscanf(entry, "%d:%d", &term, &count); err != nil {
				return schema.Value{}, invalidArgument("%q is no part of a census", entry)
			}
			hits[term] = count
		}
		search.Weigh(rows, hits)
		search.rows, search.census = rows, strings.Clone(census)
	}
	return schema.FloatValue(search.Score()), nil
}
