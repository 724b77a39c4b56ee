package oql

import (
	"strings"

	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/planner/oql/internal/syntax"
	"github.com/troupe-db/troupe/schema"
)

// sense is what is wanted of a condition.
type sense struct {
	// negated is set under an odd number of NOTs. OQL moves them into comparisons, so NOT (x = 1) is x <> 1.
	negated bool
	// exact asks for FALSE and UNDEFINED to be kept apart. A filter need not, which lets it take forms that indexes serve.
	exact bool
}

func (s sense) apply(condition expr.Expr) expr.Expr {
	if s.negated {
		return expr.Not(condition)
	}
	return condition
}

// over is the sense for a test of some operands. The inexact forms repeat them, which a subquery does not bear.
func (s sense) over(operands ...value) sense {
	for _, operand := range operands {
		s.exact = s.exact || hasSubquery(operand.Expr)
	}
	return s
}

func hasSubquery(e expr.Expr) bool {
	return expr.Contains(e, func(part expr.Expr) bool {
		_, is := part.(*expr.Subquery)
		return is
	})
}

func isCondition(node *syntax.Node) bool {
	switch op := expr.Op(node.Name); op {
	case expr.OpAnd, expr.OpOr, expr.OpNot, expr.OpIn, expr.OpLike:
		return node.Kind == syntax.Operator
	default:
		return node.Kind == syntax.Operator && op.IsComparison()
	}
}

// filter binds a condition of which only TRUE counts.
func (b *binder) filter(node *syntax.Node) expr.Expr { return b.condition(node, sense{}) }

func (b *binder) condition(node *syntax.Node, s sense) expr.Expr {
	defer b.enter(node)()
	if !isCondition(node) {
		return b.truth(b.value(node), s)
	}
	switch op := expr.Op(node.Name); op {
	case expr.OpNot:
		s.negated = !s.negated
		return b.condition(node.Args[0], s)
	case expr.OpAnd, expr.OpOr:
		terms := make([]expr.Expr, len(node.Args))
		for i, term := range node.Args {
			terms[i] = b.condition(term, s)
		}
		if op == expr.OpAnd != s.negated {
			return expr.And(terms...)
		}
		return expr.Or(terms...)
	case expr.OpIn:
		return b.in(b.value(node.Args[0]), node.Args[1], s)
	case expr.OpLike:
		return b.like(b.value(node.Args[0]), b.narrowed(b.value(node.Args[1]), schema.Varchar, "LIKE"), s)
	default:
		if s.negated {
			op = op.Negated()
		}
		left, right := b.value(node.Args[0]), b.value(node.Args[1])
		return b.compare(op, left, right, s.over(left, right).exact)
	}
}

func (b *binder) truth(v value, s sense) expr.Expr {
	if v.isDynamic() && !s.exact {
		return b.isEqual(v, literal(schema.BoolValue(!s.negated)))
	}
	return s.apply(b.narrowed(v, schema.Boolean, "a condition"))
}

func (b *binder) like(subject value, pattern expr.Expr, s sense) expr.Expr {
	switch s = s.over(subject); {
	case subject.kind() == schema.Varchar && (subject.absent != meansUndefined || s == sense{}):
		return s.apply(b.call(expr.OpLike, subject.Expr, pattern))
	case subject.isDynamic() && s == sense{}:
		return expr.And(b.startsAs(subject, pattern), b.call(expr.OpLike, b.narrowed(subject, schema.Varchar, "LIKE"), pattern))
	default:
		return s.apply(b.call(expr.OpObjectLike, b.operand(subject), pattern))
	}
}

// startsAs bounds the key of whatever starts as a literal pattern does. It is nil if that says nothing.
func (b *binder) startsAs(subject value, pattern expr.Expr) expr.Expr {
	constant, isLiteral := pattern.(*expr.Literal)
	if !isLiteral {
		return nil
	}
	prefix := constant.Value.Text()
	prefix = prefix[:strings.IndexAny(prefix+"%", `%_\`)]
	if prefix == "" {
		return nil
	}
	const aboveAnyText = "\xff" // No UTF-8 has this byte.
	key := b.key(subject)
	return expr.And(b.call(expr.OpGreaterEqual, key, expr.KeyOf(text(prefix))), b.call(expr.OpLess, key, expr.KeyOf(text(prefix+aboveAnyText))))
}
