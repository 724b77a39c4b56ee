package bind

import (
	"slices"
	"strconv"

	"github.com/pingcap/tidb/pkg/parser/ast"

	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/planner/logical"
	"github.com/troupe-db/troupe/planner/sql/internal/dialect"
	"github.com/troupe-db/troupe/planner/sql/lex"
	"github.com/troupe-db/troupe/schema"
)

// sortKey is one key of an ORDER BY.
type sortKey struct {
	syntax                ast.ExprNode
	descending, nullsLast bool
	// A select block finds the key at a position among its values; elsewhere it has its own value.
	position int
	value    expr.Expr
}

func readSortKey(by *ast.ByItem) sortKey {
	if carrier, args := dialect.Carried(by.Expr); carrier == dialect.NullsFirst || carrier == dialect.NullsLast {
		return sortKey{syntax: args[0], descending: by.Desc, nullsLast: carrier == dialect.NullsLast}
	}
	return sortKey{syntax: by.Expr, descending: by.Desc, nullsLast: by.Desc}
}

func (k sortKey) on(column *expr.Column) logical.SortKey {
	return logical.SortKey{Column: column, Descending: k.descending, NullsLast: k.nullsLast}
}

// sortKeys binds an ORDER BY whose keys are plain expressions.
func (b *binder) sortKeys(items []*ast.ByItem, s *scope) ([]sortKey, error) {
	return collect(items, func(by *ast.ByItem) (key sortKey, err error) {
		key = readSortKey(by)
		key.value, err = b.expression(key.syntax, s)
		return key, err
	})
}

func (q *block) bindOrderBy() (err error) {
	if q.syntax.OrderBy == nil {
		return nil
	}
	q.scope.rules = rules{clause: "ORDER BY", grouping: &q.grouping, windows: &q.windowing, aliases: q.items}
	q.order, err = collect(q.syntax.OrderBy.Items, func(by *ast.ByItem) (key sortKey, err error) {
		key = readSortKey(by)
		key.position, err = q.sortPosition(key.syntax)
		return key, err
	})
	return err
}

// sortPosition finds a sort key among the block's values, or adds it to them.
func (q *block) sortPosition(syntax ast.ExprNode) (int, error) {
	syntax = unparenthesized(syntax)
	if position, err := q.ordinal(syntax); position >= 0 || err != nil {
		return position, err
	}
	if position, err := q.namedItem(syntax); position >= 0 || err != nil {
		return position, err
	}
	value, err := q.expression(syntax, q.scope)
	if err != nil {
		return 0, err
	}
	if position := indexOf(q.values, value); position >= 0 {
		return position, nil
	}
	if q.syntax.Distinct {
		return 0, q.errorAt(syntax, schema.CodeGrouping, "with DISTINCT, a sort key must be in the select list")
	}
	q.values = append(q.values, value)
	return len(q.values) - 1, nil
}

func indexOf(values []expr.Expr, value expr.Expr) int {
	return slices.IndexFunc(values, func(other expr.Expr) bool { return expr.Equal(other, value) })
}

// ordinal returns the position of the item that a whole number stands for, or -1 if the node is none.
func (q *block) ordinal(syntax ast.ExprNode) (int, error) {
	token, _ := q.tree.Leaf(syntax)
	number, err := strconv.Atoi(token.Text)
	switch {
	case token.Kind != lex.Number || err != nil:
		return -1, nil //nolint:nilerr // Any other literal is an expression.
	case number < 1 || number > len(q.items):
		return -1, token.Errorf(schema.CodeUnknownColumn, "%s position %d is not in the select list", q.scope.clause, number)
	default:
		return number - 1, nil
	}
}

// namedItem returns the position of the item that a bare name stands for, or -1.
func (q *block) namedItem(syntax ast.ExprNode) (int, error) {
	name, ok := q.bareName(syntax)
	found := -1
	for i, selected := range q.items {
		switch {
		case !ok || !selected.isNamed(name):
		case found < 0:
			found = i
		case !expr.Equal(q.values[found], q.values[i]):
			return -1, name.Errorf(schema.CodeAmbiguous, "%s is ambiguous: the select list has it twice", name.Text)
		}
	}
	return found, nil
}

func (b *binder) limit(input logical.Node, syntax *ast.Limit) (_ logical.Node, err error) {
	if syntax == nil {
		return input, nil
	}
	limit := &logical.Limit{Input: input}
	if limit.Count, err = b.rowCount(syntax.Count); err != nil {
		return nil, err
	}
	if syntax.Offset != nil {
		limit.Offset, err = b.rowCount(syntax.Offset)
	}
	return limit, err
}

// rowCount binds a literal or parameter that counts rows.
func (b *binder) rowCount(syntax ast.ExprNode) (expr.Expr, error) {
	count, err := b.expression(syntax, &scope{rules: rules{clause: "a count of rows"}})
	if err != nil {
		return nil, err
	}
	count, err = failEarly(expr.Assign(count, schema.TypeOf(schema.BigInt)))
	return count, b.blame(syntax, err)
}

// extension adds computed columns to a node, for operators whose keys must be columns.
type extension struct {
	columns *logical.Columns
	project *logical.Project
	passed  int
}

func (b *binder) extend(input logical.Node) *extension {
	e := &extension{columns: &b.columns, project: &logical.Project{Input: input}}
	for _, column := range input.Output() {
		e.project.Items = append(e.project.Items, logical.Item{Column: column, Value: column})
	}
	e.passed = len(e.project.Items)
	return e
}

// column returns a column of the extended node that holds a value.
func (e *extension) column(value expr.Expr) *expr.Column {
	for _, known := range e.project.Items {
		if expr.Equal(known.Value, value) {
			return known.Column
		}
	}
	column := e.columns.New("", value.Type())
	e.define(column, value)
	return column
}

func (e *extension) define(column *expr.Column, value expr.Expr) {
	e.project.Items = append(e.project.Items, logical.Item{Column: column, Value: value})
}

func (e *extension) sortKeys(keys []sortKey) (sorted []logical.SortKey) {
	for _, key := range keys {
		sorted = append(sorted, key.on(e.column(key.value)))
	}
	return sorted
}

func (e *extension) node() logical.Node {
	if len(e.project.Items) == e.passed {
		return e.project.Input
	}
	return e.project
}
