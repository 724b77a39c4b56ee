package bind

import (
	"github.com/pingcap/tidb/pkg/parser/ast"

	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/planner/sql/internal/dialect"
	"github.com/troupe-db/troupe/schema"
)

func (b *binder) predicate(node ast.ExprNode, s *scope) (expr.Expr, error) {
	switch node := node.(type) {
	case *ast.IsNullExpr:
		return negateIf(node.Not)(b.apply(expr.OpIsNull, s, node.Expr))
	case *ast.IsTruthExpr:
		return negateIf(node.Not)(b.truth(node, s))
	case *ast.BetweenExpr:
		return negateIf(node.Not)(b.between(node, s))
	case *ast.PatternInExpr:
		return negateIf(node.Not)(b.in(node, s))
	case *ast.PatternLikeOrIlikeExpr:
		return negateIf(node.Not)(b.like(node, s))
	case *ast.PatternRegexpExpr:
		return negateIf(node.Not)(b.regexp(node, s))
	case *ast.ExistsSubqueryExpr:
		return negateIf(node.Not)(b.exists(node.Sel, s))
	case *ast.CompareSubqueryExpr:
		op := operators[node.Op]
		if !op.IsComparison() {
			return nil, schema.Errorf(schema.CodeUnsupported, "<=> with ANY or ALL is not supported")
		}
		if node.All {
			op = op.Negated()
		}
		return negateIf(node.All)(b.anyRow(node.L, op, node.R, s))
	default:
		return nil, schema.Errorf(schema.CodeSyntax, "expected an expression")
	}
}

// negateIf returns a function that passes on a condition, negated or not, or its error.
func negateIf(negated bool) func(expr.Expr, error) (expr.Expr, error) {
	return func(condition expr.Expr, err error) (expr.Expr, error) {
		if err != nil || !negated {
			return condition, err
		}
		return expr.NewCall(expr.OpNot, condition) // expr.Not would reshape it, and so hide a group key.
	}
}

func (b *binder) truth(node *ast.IsTruthExpr, s *scope) (expr.Expr, error) {
	condition, err := b.condition(node.Expr, s)
	if err != nil {
		return nil, err
	}
	return expr.NewCall(expr.OpNotDistinct, condition, expr.Bool(node.True != 0))
}

func (b *binder) between(node *ast.BetweenExpr, s *scope) (expr.Expr, error) {
	above, err := b.comparison(expr.OpGreaterEqual, node.Expr, node.Left, s)
	if err != nil {
		return nil, err
	}
	below, err := b.comparison(expr.OpLessEqual, node.Expr, node.Right, s)
	if err != nil {
		return nil, err
	}
	return expr.And(above, below), nil
}

// comparison compares two values or two rows.
func (b *binder) comparison(op expr.Op, left, right ast.ExprNode, s *scope) (expr.Expr, error) {
	switch carrier, args := dialect.Carried(right); {
	case carrier == dialect.Differs:
		return negateIf(true)(b.comparison(op, left, args[0], s))
	case carrier == dialect.AnyElement && op == expr.OpEqual:
		return b.apply(expr.OpInList, s, left, args[0])
	}
	lefts, rights := rowItems(left), rowItems(right)
	switch {
	case len(lefts) != len(rights):
		return nil, schema.Errorf(schema.CodeTypeMismatch, "cannot compare a row of %d values with one of %d", len(lefts), len(rights))
	case len(lefts) == 1:
		return b.apply(op, s, left, right)
	case len(lefts) > schema.MaxColumns:
		return nil, schema.Errorf(schema.CodeLimit, "the limit on the values of a row is %d", schema.MaxColumns)
	case op == expr.OpNotEqual:
		return negateIf(true)(b.allPairs(expr.OpEqual, lefts, rights, s))
	case op == expr.OpEqual || op == expr.OpNotDistinct:
		return b.allPairs(op, lefts, rights, s)
	default:
		return b.rowOrder(op, lefts, rights, s)
	}
}

func (b *binder) allPairs(op expr.Op, lefts, rights []ast.ExprNode, s *scope) (_ expr.Expr, err error) {
	pairs := make([]expr.Expr, len(lefts))
	for i := range pairs {
		if pairs[i], err = b.apply(op, s, lefts[i], rights[i]); err != nil {
			return nil, err
		}
	}
	return expr.And(pairs...), nil
}

// rowOrder turns (a, b) < (x, y) into a <= x AND (a < x OR b < y), whose first part an index can serve.
func (b *binder) rowOrder(op expr.Op, lefts, rights []ast.ExprNode, s *scope) (expr.Expr, error) {
	if len(lefts) == 1 {
		return b.apply(op, s, lefts[0], rights[0])
	}
	strict := expr.OpLess
	if op == expr.OpGreater || op == expr.OpGreaterEqual {
		strict = expr.OpGreater
	}
	first, err := collect([]expr.Op{strict.Negated().Mirrored(), strict}, func(op expr.Op) (expr.Expr, error) {
		return b.apply(op, s, lefts[0], rights[0])
	})
	if err != nil {
		return nil, err
	}
	rest, err := b.rowOrder(op, lefts[1:], rights[1:], s)
	if err != nil {
		return nil, err
	}
	return expr.And(first[0], expr.Or(first[1], rest)), nil
}

func (b *binder) in(node *ast.PatternInExpr, s *scope) (expr.Expr, error) {
	if node.Sel != nil {
		return b.anyRow(node.Expr, expr.OpEqual, node.Sel, s)
	}
	if carrier, _ := dialect.Carried(node.List[0]); carrier == dialect.Empty && len(node.List) == 1 {
		_, err := b.expressions(rowItems(node.Expr), s)
		return expr.Bool(false), err
	}
	if len(rowItems(node.Expr)) > 1 {
		matches, err := collect(node.List, func(row ast.ExprNode) (expr.Expr, error) { return b.comparison(expr.OpEqual, node.Expr, row, s) })
		if err != nil {
			return nil, err
		}
		return expr.Or(matches...), nil
	}
	args, err := b.expressions(append([]ast.ExprNode{node.Expr}, node.List...), s)
	if err != nil {
		return nil, err
	}
	if list, ok := args[1].(*expr.Parameter); ok && len(args) == 2 && list.Typ.Kind == schema.JSON {
		return expr.NewCall(expr.OpInList, args...)
	}
	return expr.NewCall(expr.OpIn, args...)
}

func (b *binder) like(node *ast.PatternLikeOrIlikeExpr, s *scope) (expr.Expr, error) {
	_, pattern := dialect.Carried(node.Pattern)
	args, err := b.expressions(append([]ast.ExprNode{node.Expr}, pattern...), s)
	if err == nil && !node.IsLike {
		args, err = collect(args, func(arg expr.Expr) (expr.Expr, error) { return expr.Function("LOWER", arg) })
	}
	if err != nil {
		return nil, err
	}
	return expr.NewCall(expr.OpLike, args...)
}

func (b *binder) regexp(node *ast.PatternRegexpExpr, s *scope) (expr.Expr, error) {
	_, pattern := dialect.Carried(node.Pattern)
	if len(pattern) > 1 {
		return nil, b.tree.Start(pattern[1]).Unsupported("ESCAPE after REGEXP")
	}
	return b.function("REGEXP_LIKE", []ast.ExprNode{node.Expr, pattern[0]}, s)
}
