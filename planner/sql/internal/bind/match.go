package bind

import (
	"slices"

	"github.com/pingcap/tidb/pkg/parser/ast"

	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/planner/logical"
	"github.com/troupe-db/troupe/schema"
)

// textMatch is MATCH (column, ...) AGAINST (query). As a condition it tests a row, and as a value it scores one.
type textMatch struct {
	query expr.Expr
	scan  *logical.Scan
	// columns are the table's, and fields are the same as the text operators take them.
	columns []*schema.Column
	fields  []expr.Expr
}

// textMatch binds the arguments of a dialect.Match.
func (b *binder) textMatch(args []ast.ExprNode, s *scope) (m *textMatch, err error) {
	m = &textMatch{}
	for _, node := range args[:len(args)-1] {
		value, err := b.expression(node, s)
		if err != nil {
			return nil, err
		}
		scan, column := b.storedColumn(node, s)
		if column == nil || column.Type.Kind != schema.Varchar || m.scan != nil && m.scan != scan {
			return nil, b.errorAt(node, schema.CodeTypeMismatch, "MATCH takes VARCHAR columns of one table in this FROM clause")
		}
		m.scan, m.columns, m.fields = scan, append(m.columns, column), append(m.fields, text(column.Name), value)
	}
	if m.query, err = b.expression(args[len(args)-1], s); err == nil && !expr.IsConstant(m.query) {
		err = b.errorAt(args[len(args)-1], schema.CodeUnsupported, "AGAINST a query that differs from row to row is not supported")
	}
	return m, err
}

// storedColumn gives nil unless a node names a column of a table.
func (b *binder) storedColumn(node ast.ExprNode, s *scope) (*logical.Scan, *schema.Column) {
	name, isName := node.(*ast.ColumnNameExpr)
	if !isName {
		return nil, nil
	}
	f, _ := find(s.fields, b.reference(name.Name))
	if f == nil || f.scan == nil {
		return nil, nil
	}
	value, _ := f.expression()
	position := slices.IndexFunc(f.scan.Columns, func(column *expr.Column) bool { return expr.Equal(column, value) })
	if position < 0 {
		return nil, nil
	}
	return f.scan, f.scan.Table.Column(f.scan.Fields[position])
}

func (b *binder) matchCondition(args []ast.ExprNode, s *scope) (expr.Expr, error) {
	m, err := b.textMatch(args, s)
	if err != nil {
		return nil, err
	}
	return expr.NewCall(expr.OpTextMatch, slices.Insert(m.fields, 0, m.query)...)
}

// matchScore takes its statistics from subqueries, so they are those of the whole table in the statement's own snapshot.
func (b *binder) matchScore(args []ast.ExprNode, s *scope) (expr.Expr, error) {
	m, err := b.textMatch(args, s)
	if err != nil {
		return nil, err
	}
	c := &census{binder: b, textMatch: m}
	rows, hits := c.scalar(c.aggregate(c.table(), nil, "COUNT")), c.scalar(c.hits())
	return c.call(expr.OpTextScore, slices.Insert(m.fields, 0, m.query, rows, hits)...), c.err
}

// census builds the subqueries of a score. It goes on after a failure, to no effect.
type census struct {
	*binder
	textMatch *textMatch
	err       error
}

// hits is, in effect:
//
//	SELECT GROUP_CONCAT(term || ':' || n) FROM (
//	  SELECT term, COUNT(*) AS n FROM t, UNNEST(hits of the row) AS term WHERE the row has some term GROUP BY term)
func (c *census) hits() *logical.Aggregate {
	m, scan := c.textMatch, c.table()
	var fields []expr.Expr
	for _, column := range m.columns {
		fields = append(fields, text(column.Name), scan.ColumnOf(column.ID))
	}
	over := func(op expr.Op, query expr.Expr) expr.Expr {
		return c.call(op, append([]expr.Expr{query}, fields...)...)
	}
	terms := &logical.Unnest{
		Input:   &logical.Filter{Input: scan, Condition: over(expr.OpTextMatch, c.call(expr.OpTextLoosened, m.query))},
		Lists:   []expr.Expr{over(expr.OpTextHits, m.query)},
		Columns: []*expr.Column{c.columns.New("term", schema.TypeOf(schema.BigInt))},
	}
	counts := c.aggregate(terms, terms.Columns, "COUNT")
	return c.aggregate(counts, nil, "GROUP_CONCAT", c.call("CONCAT", terms.Columns[0], text(":"), counts.Calls[0].Column))
}

func (c *census) table() *logical.Scan {
	c.note(c.countRelation())
	like := c.textMatch.scan
	return &logical.Scan{Table: like.Table, System: like.System, Hint: like.Hint, Fields: slices.Clone(like.Fields), Columns: c.columns.AllLike(like.Columns)}
}

func (c *census) aggregate(input logical.Node, keys []*expr.Column, name string, args ...expr.Expr) *logical.Aggregate {
	call, err := expr.NewAggregate(name, args...)
	if c.note(err); err != nil {
		call = &expr.Aggregate{}
	}
	return &logical.Aggregate{Input: input, Keys: slices.Clone(keys), Calls: []logical.AggregateCall{{Column: c.columns.New(name, call.Typ), Call: call}}}
}

func (c *census) scalar(plan *logical.Aggregate) expr.Expr {
	return &expr.Subquery{Kind: expr.SubqueryScalar, Plan: plan, Typ: plan.Calls[0].Column.Typ}
}

func (c *census) call(op expr.Op, args ...expr.Expr) expr.Expr {
	call, err := expr.NewCall(op, args...)
	if c.note(err); err != nil {
		return expr.Null(schema.TypeOf(schema.Varchar))
	}
	return call
}

func (c *census) note(err error) {
	if c.err == nil {
		c.err = err
	}
}
