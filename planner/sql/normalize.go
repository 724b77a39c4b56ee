package sql

import (
	"strconv"
	"strings"

	"github.com/troupe-db/troupe/planner/sql/internal/bind"
	"github.com/troupe-db/troupe/planner/sql/lex"
	"github.com/troupe-db/troupe/schema"
)

// maxCachedCommas keeps long lists, whose plans are large and seldom repeat, out of the plan cache.
// Counting commas tells such a statement without reading it.
const maxCachedCommas = 1000

// Normalized is a statement whose literals have become parameters where that cannot change its meaning.
type Normalized struct {
	// Key is equal for statements that can share a plan, given the same Context.
	// It is empty for one that has no plan, or none worth keeping, which Bind may be the first to see.
	Key string
	// Literals follow the user's arguments when the plan runs.
	Literals []schema.Value

	text string
	// source is nil for a text that is too long to cache.
	source *lex.Source
}

// Normalize reads only a statement's tokens, so it is cheap enough to precede a look into a plan cache.
func Normalize(text string) (*Normalized, error) {
	if strings.Count(text, ",") > maxCachedCommas {
		return &Normalized{text: text}, nil
	}
	source, err := lex.Scan(text)
	if err != nil {
		return nil, err
	}
	n := &Normalized{text: text, source: source}
	tokens := source.Tokens
	if !isPlanned(tokens[0].Key) {
		return n, nil
	}
	var key strings.Builder
	key.Grow(len(text))
	place, copied := newPlace(), 0
	for i := range tokens {
		if place.pass(tokens, i); !tokens[i].IsLiteral() || !place.isPlainValue(tokens, i) {
			continue
		}
		value, err := bind.Value(tokens[i])
		if err != nil {
			return nil, err
		}
		key.WriteString(text[copied:tokens[i].Start])
		copied = tokens[i].End
		writeMarker(&key, n.lift(&tokens[i], value))
	}
	key.WriteString(text[copied:])
	n.Key = key.String()
	return n, nil
}

// Bind binds the statement. The context has the types of the user's arguments only.
func (n *Normalized) Bind(context Context) (Statement, error) {
	if n.source == nil {
		return Bind(n.text, context)
	}
	statement, err := bindSource(n.source, context, n.Literals, true)
	if write, ok := statement.(*Write); ok && write.once {
		n.Key = ""
	}
	return statement, err
}

// lift turns a literal into the next parameter, and returns its type.
func (n *Normalized) lift(token *lex.Token, value schema.Value) schema.Type {
	token.Kind, token.Index = lex.Parameter, n.source.Parameters+len(n.Literals)
	n.Literals = append(n.Literals, value)
	return value.Type()
}

// writeMarker stands in for a literal. Its first byte is not UTF-8, so no statement can spell it.
func writeMarker(key *strings.Builder, typ schema.Type) {
	key.WriteString("\xff")
	for _, number := range [...]int32{int32(typ.Kind), typ.Size, typ.Scale} {
		key.WriteString(strconv.Itoa(int(number)))
		key.WriteByte(',')
	}
}

// place follows where in a statement its tokens stand, with a level for each open parenthesis.
type place struct{ levels []level }

type level struct {
	// verbatim is set in and below the clauses whose text matters: a select list
	// names its columns by it, and is matched with GROUP BY, HAVING and ORDER BY.
	verbatim, inherited bool
	// listing is set between the parentheses of an IN list or a row of VALUES.
	listing bool
	// rows is set while the rows of VALUES are being listed.
	rows bool
}

func newPlace() place { return place{levels: append(make([]level, 0, 4), level{})} }

func (p *place) pass(tokens []lex.Token, i int) {
	current, before := &p.levels[len(p.levels)-1], keyAt(tokens, i-1)
	if before == "." {
		return
	}
	switch tokens[i].Key {
	case "(":
		p.levels = append(p.levels, level{verbatim: current.verbatim, inherited: current.verbatim, listing: before == "IN" || current.rows})
	case ")":
		p.levels = p.levels[:max(len(p.levels)-1, 1)]
	case "SELECT", "BY", "HAVING":
		*current = level{verbatim: true, inherited: current.inherited}
	case "FROM":
		current.verbatim = current.verbatim && (current.inherited || before == "DISTINCT")
	case ",", "ROW":
	default:
		current.rows = tokens[i].Key == "VALUES"
	}
}

// isPlainValue reports a literal that is a whole operand of a comparison or a
// whole item of a list. Others, such as a LIKE pattern or the digits of ROUND,
// decide a type or a plan by their value.
func (p *place) isPlainValue(tokens []lex.Token, i int) bool {
	current, after := p.levels[len(p.levels)-1], tokens[i+1]
	if current.verbatim || after.Kind == lex.Symbol && after.Key != "," && after.Key != ")" {
		return false
	}
	switch keyAt(tokens, i-1) {
	case "=", "<>", "!=", "<", "<=", ">", ">=", "BETWEEN":
		return true
	case "AND":
		return keyAt(tokens, i-3) == "BETWEEN"
	case "(", ",":
		return current.listing
	default:
		return false
	}
}

func keyAt(tokens []lex.Token, i int) string {
	if i < 0 {
		return ""
	}
	return tokens[i].Key
}
