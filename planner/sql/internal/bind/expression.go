package bind

import (
	"slices"

	"github.com/pingcap/tidb/pkg/parser/ast"
	"github.com/pingcap/tidb/pkg/parser/opcode"

	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/planner/sql/internal/dialect"
	"github.com/troupe-db/troupe/planner/sql/lex"
	"github.com/troupe-db/troupe/schema"
)

// maxDepth is more than any one text can reach. It stops views within views from overflowing the stack.
const maxDepth = 2 * (schema.MaxOperators + schema.MaxNesting)

// expression binds an expression. An error points at the innermost part that has it.
func (b *binder) expression(node ast.ExprNode, s *scope) (expr.Expr, error) {
	if err := b.spend(1); err != nil {
		return nil, err
	}
	if b.depth++; b.depth > maxDepth {
		return nil, schema.Errorf(schema.CodeLimit, "the limit on operators in one expression, with those of its views, is %d", schema.MaxOperators)
	}
	value, err := b.dispatch(node, s)
	b.depth--
	return value, b.blame(node, err)
}

func (b *binder) dispatch(node ast.ExprNode, s *scope) (expr.Expr, error) {
	if token, ok := b.tree.Leaf(node); ok {
		return b.leaf(token)
	}
	switch node := node.(type) {
	case *ast.ColumnNameExpr:
		return b.column(node.Name, s)
	case *ast.ParenthesesExpr:
		return b.expression(node.Expr, s)
	case *ast.UnaryOperationExpr:
		return b.unary(node, s)
	case *ast.BinaryOperationExpr:
		return b.binary(node, s)
	case *ast.CaseExpr:
		return b.choice(node, s)
	case *ast.SubqueryExpr:
		return b.scalarSubquery(node, s)
	case *ast.RowExpr:
		return nil, schema.Errorf(schema.CodeTypeMismatch, "a row of values can only be compared with another")
	case *ast.FuncCallExpr, *ast.AggregateFuncExpr, *ast.WindowFuncExpr:
		if call := b.tree.Call(node); call != nil {
			return b.call(call, s)
		}
		return b.carried(node, s)
	default:
		return b.predicate(node, s)
	}
}

func (b *binder) expressions(nodes []ast.ExprNode, s *scope) ([]expr.Expr, error) {
	return collect(nodes, func(node ast.ExprNode) (expr.Expr, error) { return b.expression(node, s) })
}

// apply binds the operands of an operator, and applies it.
func (b *binder) apply(op expr.Op, s *scope, operands ...ast.ExprNode) (expr.Expr, error) {
	args, err := b.expressions(operands, s)
	if err != nil {
		return nil, err
	}
	return expr.NewCall(op, args...)
}

// condition binds an expression that must be a truth value.
func (b *binder) condition(node ast.ExprNode, s *scope) (expr.Expr, error) {
	if carrier, args := dialect.Carried(unparenthesized(node)); carrier == dialect.Match {
		test, err := b.matchCondition(args, s)
		return test, b.blame(node, err)
	}
	value, err := b.expression(node, s)
	if err != nil {
		return nil, err
	}
	value, err = expr.Condition(value)
	return value, b.blame(node, err)
}

func (b *binder) unary(node *ast.UnaryOperationExpr, s *scope) (expr.Expr, error) {
	switch node.Op {
	case opcode.Plus:
		return b.expression(node.V, s)
	case opcode.Minus:
		if token, _ := b.tree.Leaf(node.V); token.Kind == lex.Number {
			return b.leaf(negated(token))
		}
		return b.apply(expr.OpNegate, s, node.V)
	default:
		return negateIf(true)(b.condition(node.V, s))
	}
}

func (b *binder) binary(node *ast.BinaryOperationExpr, s *scope) (expr.Expr, error) {
	switch op := operators[node.Op]; {
	case op == expr.OpAnd || op == expr.OpOr:
		return b.connective(node, s)
	case op == expr.OpNotDistinct || op.IsComparison():
		return b.comparison(op, node.L, node.R, s)
	case op == expr.OpAdd && isInterval(node.L):
		return b.sum(node.R, op, node.L, s)
	case op == expr.OpAdd || op == expr.OpSubtract:
		return b.sum(node.L, op, node.R, s)
	default:
		return b.apply(op, s, node.L, node.R)
	}
}

var operators = map[opcode.Op]expr.Op{
	opcode.LogicAnd: expr.OpAnd, opcode.LogicOr: expr.OpOr,
	opcode.EQ: expr.OpEqual, opcode.NE: expr.OpNotEqual, opcode.NullEQ: expr.OpNotDistinct,
	opcode.LT: expr.OpLess, opcode.LE: expr.OpLessEqual, opcode.GT: expr.OpGreater, opcode.GE: expr.OpGreaterEqual,
	opcode.Plus: expr.OpAdd, opcode.Minus: expr.OpSubtract, opcode.Mul: expr.OpMultiply, opcode.Div: expr.OpDivide,
	opcode.Mod: expr.OpModulo, opcode.Or: expr.OpConcat,
}

// connective binds a whole chain of ANDs or of ORs as one call.
func (b *binder) connective(node *ast.BinaryOperationExpr, s *scope) (expr.Expr, error) {
	var chain []ast.ExprNode
	rest := ast.ExprNode(node)
	for link, ok := node, true; ok && link.Op == node.Op; link, ok = rest.(*ast.BinaryOperationExpr) {
		chain, rest = append(chain, link.R), link.L
	}
	chain = append(chain, rest)
	slices.Reverse(chain)
	conditions, err := collect(chain, func(link ast.ExprNode) (expr.Expr, error) { return b.condition(link, s) })
	if err != nil {
		return nil, err
	}
	return expr.NewCall(operators[node.Op], conditions...)
}

func isInterval(node ast.ExprNode) bool {
	carrier, _ := dialect.Carried(unparenthesized(node))
	return carrier == dialect.Interval
}

func (b *binder) sum(left ast.ExprNode, op expr.Op, right ast.ExprNode, s *scope) (expr.Expr, error) {
	base, err := b.expression(left, s)
	if err != nil {
		return nil, err
	}
	return b.shift(base, op, right, s)
}

// shift adds or subtracts a number or an interval.
func (b *binder) shift(base expr.Expr, op expr.Op, by ast.ExprNode, s *scope) (expr.Expr, error) {
	if !isInterval(by) {
		amount, err := b.expression(by, s)
		if err != nil {
			return nil, err
		}
		return expr.NewCall(op, base, amount)
	}
	_, parts := dialect.Carried(unparenthesized(by))
	interval, err := b.expressions(parts, s)
	if err != nil {
		return nil, err
	}
	amount, err := failEarly(expr.Assign(interval[0], schema.TypeOf(schema.BigInt)))
	if err == nil && op == expr.OpSubtract {
		amount, err = expr.NewCall(expr.OpNegate, amount)
	}
	if err != nil {
		return nil, b.blame(by, err)
	}
	return expr.Function("DATEADD", interval[1], amount, base)
}

// choice binds both forms of CASE.
func (b *binder) choice(node *ast.CaseExpr, s *scope) (expr.Expr, error) {
	branches, err := collect(node.WhenClauses, func(when *ast.WhenClause) (branch []expr.Expr, err error) {
		branch = make([]expr.Expr, 2)
		if node.Value == nil {
			branch[0], err = b.condition(when.Expr, s)
		} else {
			branch[0], err = b.comparison(expr.OpEqual, node.Value, when.Expr, s)
		}
		if err == nil {
			branch[1], err = b.expression(when.Result, s)
		}
		return branch, b.blame(when, err)
	})
	if err == nil && node.Value != nil && len(branches) > 1 && expr.Volatile(branches[0][0]) {
		err = schema.Errorf(schema.CodeUnsupported, "CASE on a random value is not supported: each WHEN would draw its own; draw it in a subquery")
	}
	otherwise := null()
	if err == nil && node.ElseClause != nil {
		otherwise, err = b.expression(node.ElseClause, s)
	}
	if err != nil {
		return nil, err
	}
	return expr.NewCall(expr.OpCase, append(slices.Concat(branches...), otherwise)...)
}

// carried binds a cast. The other carriers mean something only in their own place.
func (b *binder) carried(node ast.ExprNode, s *scope) (expr.Expr, error) {
	switch carrier, args := dialect.Carried(node); carrier {
	case dialect.Cast:
		value, err := b.expression(args[0], s)
		if err != nil {
			return nil, err
		}
		return failEarly(expr.Cast(value, b.tree.Type(args[1])))
	case dialect.Match:
		return b.matchScore(args, s)
	case dialect.Interval:
		return nil, schema.Errorf(schema.CodeUnsupported, "an interval is not supported here: it can only be added to or subtracted from a date or time")
	case dialect.AnyElement:
		return nil, schema.Errorf(schema.CodeUnsupported, "ANY over a list is not supported here: it can only follow =")
	default:
		return nil, schema.Errorf(schema.CodeSyntax, "expected an expression between the parentheses")
	}
}

func unparenthesized(node ast.ExprNode) ast.ExprNode {
	for {
		parentheses, ok := node.(*ast.ParenthesesExpr)
		if !ok {
			return node
		}
		node = parentheses.Expr
	}
}

// rowItems returns the values of a row, or else the node as a row of one.
func rowItems(node ast.ExprNode) []ast.ExprNode {
	if row, ok := unparenthesized(node).(*ast.RowExpr); ok {
		return row.Values
	}
	return []ast.ExprNode{node}
}
