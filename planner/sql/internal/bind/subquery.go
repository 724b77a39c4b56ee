package bind

import (
	"github.com/pingcap/tidb/pkg/parser/ast"

	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/planner/logical"
	"github.com/troupe-db/troupe/schema"
)

// subquery binds a query inside an expression. A width of 0 admits any number of columns.
func (b *binder) subquery(node ast.ExprNode, width int, s *scope) (logical.Node, error) {
	if b.namespace.Catalog == nil {
		return nil, schema.Errorf(schema.CodeUnsupported, "a subquery in %s is not supported", s.clause)
	}
	rows, err := b.query(node.(*ast.SubqueryExpr).Query, s)
	if err == nil && width > 0 && len(rows.fields) != width {
		err = b.errorAt(node, schema.CodeTypeMismatch, "the subquery has %d columns where %d are needed", len(rows.fields), width)
	}
	return rows.node, err
}

func (b *binder) scalarSubquery(node ast.ExprNode, s *scope) (expr.Expr, error) {
	plan, err := b.subquery(node, 1, s)
	if err != nil {
		return nil, err
	}
	return &expr.Subquery{Kind: expr.SubqueryScalar, Plan: plan, Typ: plan.Output()[0].Typ}, nil
}

func (b *binder) exists(node ast.ExprNode, s *scope) (expr.Expr, error) {
	plan, err := b.subquery(node, 0, s)
	return &expr.Subquery{Kind: expr.SubqueryExists, Plan: plan, Typ: schema.TypeOf(schema.Boolean)}, err
}

// anyRow binds left op ANY (subquery).
func (b *binder) anyRow(left ast.ExprNode, op expr.Op, node ast.ExprNode, s *scope) (expr.Expr, error) {
	operands, err := b.expressions(rowItems(left), s)
	if err != nil {
		return nil, err
	}
	if len(operands) > 1 && op != expr.OpEqual {
		return nil, schema.Errorf(schema.CodeUnsupported, "comparing a row with a subquery other than by IN or NOT IN is not supported")
	}
	plan, err := b.subquery(node, len(operands), s)
	if err != nil {
		return nil, err
	}
	for i, column := range plan.Output() {
		if _, err := expr.NewCall(op, operands[i], column); err != nil {
			return nil, err
		}
	}
	return &expr.Subquery{Kind: expr.SubqueryAny, Plan: plan, Operands: operands, Compare: op, Typ: schema.TypeOf(schema.Boolean)}, nil
}
