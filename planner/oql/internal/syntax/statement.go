package syntax

import (
	"slices"

	"github.com/troupe-db/troupe/planner/sql/lex"
	"github.com/troupe-db/troupe/schema"
)

// keywords cannot name a variable unless they are quoted. After a dot any word is a name.
var keywords = []string{
	"SELECT", "DISTINCT", "FROM", "WHERE", "GROUP", "HAVING", "ORDER", "LIMIT", "AS", "IN", "LIKE", "AND", "OR", "NOT", "MOD", "ASC", "DESC",
	"JOIN", "UNION", "OFFSET", "BETWEEN", "IS",
}

var unsupported = map[string]string{
	"JOIN": "in OQL, JOIN", "UNION": "in OQL, UNION", "OFFSET": "in OQL, OFFSET", "BETWEEN": "in OQL, BETWEEN", "IS": "in OQL, IS",
}

// parser reads straight on after a failure, which its cursor keeps. What it returns is then void.
type parser struct {
	*lex.Cursor
	statement                   Statement
	depth, operators, iterators int
}

func parse(text string, read func(*parser)) (*Statement, error) {
	source, err := lex.ScanOQL(text)
	if err != nil {
		return nil, err
	}
	p := &parser{Cursor: source.Cursor(), statement: Statement{Parameters: source.Parameters}}
	p.Unsupported = unsupported
	read(p)
	return &p.statement, p.ExpectEnd()
}

// Parse reads one statement. Its errors point into the text.
func Parse(text string) (*Statement, error) { return parse(text, (*parser).wholeStatement) }

// ParseExpression reads a text that is only an expression.
func ParseExpression(text string) (node *Node, err error) {
	_, err = parse(text, func(p *parser) { node = p.expression() })
	return node, err
}

// ParseFrom reads a text that is only a list of iterators.
func ParseFrom(text string) (iterators []Named, err error) {
	_, err = parse(text, func(p *parser) { iterators = p.from() })
	return iterators, err
}

func (p *parser) wholeStatement() {
	if p.statement.Explain = p.Accept("EXPLAIN"); p.statement.Explain {
		p.statement.Analyze = p.Accept("ANALYZE")
	}
	imported := false
	for p.directives(); p.Accept("IMPORT"); imported = true {
		if p.typeName(); p.Accept("AS") {
			p.Name()
		}
		if p.Peek().Kind != lex.End {
			p.Expect(";")
		}
	}
	if !imported || p.Peek().Kind != lex.End {
		p.statement.Query = p.queryOrExpression()
	}
	for p.Accept(";") {
	}
}

// directives passes <trace> and <hint 'a', 'b'>, in any order.
func (p *parser) directives() {
	for p.Accept("<") {
		if p.ExpectOneOf("TRACE", "HINT") == "TRACE" {
			p.statement.Trace = true
		} else {
			p.List(func() { p.statement.Hints = append(p.statement.Hints, p.quotedText().Text) })
		}
		p.Expect(">")
	}
}

func (p *parser) quotedText() lex.Token {
	if p.Peek().Kind != lex.String {
		p.Unexpected("a string in single quotes")
	}
	return p.Next()
}

// typeName passes the name of a Java class. Values carry their own types, so it is of no use.
func (p *parser) typeName() {
	for p.Name(); p.Accept("."); {
		p.Name()
	}
}

func (p *parser) queryOrExpression() *Node {
	if p.directives(); !p.Sees("SELECT") {
		return p.expression()
	}
	defer p.nest()()
	query := &Select{}
	node := &Node{Kind: Query, At: p.Next(), Select: query}
	query.Distinct = p.AcceptOneOf("DISTINCT", "ALL") == "DISTINCT"
	if !p.Accept("*") {
		query.Projections = clause(p, p.projection)
	}
	p.Expect("FROM")
	query.From = p.from()
	query.Where = p.optional("WHERE")
	if p.Accept("GROUP", "BY") {
		query.GroupBy = clause(p, p.expression)
	}
	query.Having = p.optional("HAVING")
	if p.Accept("ORDER", "BY") {
		query.OrderBy = clause(p, func() Order { return Order{p.expression(), p.AcceptOneOf("ASC", "DESC") == "DESC"} })
	}
	query.Limit = p.optional("LIMIT")
	return node
}

func (p *parser) optional(keyword string) *Node {
	if !p.Accept(keyword) {
		return nil
	}
	return p.expression()
}

func clause[T any](p *parser, item func() T) (items []T) {
	p.List(func() {
		items = append(items, item())
		p.within(len(items), schema.MaxClauseItems, "the items of a clause")
	})
	return items
}

func (p *parser) projection() (projection Named) {
	if p.Peek().IsName() && p.Ahead(1).Key == ":" {
		projection.Label = p.Next().Text
		p.Next()
	}
	if projection.Node = p.expression(); projection.Label == "" {
		projection.Label = p.label()
	}
	return projection
}

func (p *parser) from() []Named { return clause(p, p.iterator) }

func (p *parser) iterator() (iterator Named) {
	p.iterators++
	p.within(p.iterators, schema.MaxRelations, "a query's iterators")
	if p.seesVariable() && p.Ahead(1).Key == "IN" {
		iterator.Label = p.Next().Text
		p.Next()
	}
	if iterator.Node = p.postfix(); iterator.Label == "" && !p.Sees("TYPE") {
		iterator.Label = p.label()
	}
	if p.Accept("TYPE") {
		p.typeName()
	}
	return iterator
}

func (p *parser) label() string {
	if p.Accept("AS") || p.seesVariable() {
		return p.Name().Text
	}
	return ""
}

func (p *parser) seesVariable() bool { return isVariable(p.Peek()) }

func isVariable(token lex.Token) bool { return token.IsName() && !slices.Contains(keywords, token.Key) }

func (p *parser) within(count, limit int, what string) {
	if count > limit && p.Err() == nil {
		p.Fail(p.Peek().Errorf(schema.CodeLimit, "the limit on %s is %d", what, limit))
	}
}

// nest goes one level deeper, until the function that it returns is called.
func (p *parser) nest() (leave func()) {
	if p.depth++; p.depth > schema.MaxNesting && p.Err() == nil {
		p.Fail(p.Peek().TooDeep())
	}
	return func() { p.depth-- }
}
