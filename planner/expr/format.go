package expr

import (
	"fmt"
	"strings"

	"github.com/troupe-db/troupe/schema"
)

// shownItems is how much of an IN list a plan shows.
const shownItems = 10

func (c *Column) String() string {
	if c.Name == "" {
		return fmt.Sprintf("#%d", c.ID)
	}
	return c.Name
}

func (p *Parameter) String() string { return fmt.Sprintf("?%d", p.Index+1) }

func (l *Literal) String() string {
	if l.Value.Kind() == schema.Boolean {
		return strings.ToUpper(l.Value.String())
	}
	return l.Value.Literal()
}

func (s *Subquery) String() string {
	switch s.Kind {
	case SubqueryExists:
		return "EXISTS (subquery)"
	case SubqueryAny:
		return fmt.Sprintf("(%s) %s ANY (subquery)", list(s.Operands), s.Compare)
	default:
		return "(subquery)"
	}
}

func (c *Call) String() string {
	switch c.Op {
	case OpNot:
		if test, ok := AsCall(c.Args[0], OpIsNull); ok {
			return test.operand(0) + " IS NOT NULL"
		}
		return "NOT " + c.operand(0)
	case OpNegate:
		return "-" + c.operand(0)
	case OpIsNull:
		return c.operand(0) + " IS NULL"
	case OpIn, OpInList:
		if items := c.Args[1:]; len(items) > shownItems {
			return fmt.Sprintf("%s IN (%s and %d more)", c.operand(0), list(items[:shownItems]), len(items)-shownItems)
		}
		return fmt.Sprintf("%s IN (%s)", c.operand(0), list(c.Args[1:]))
	case OpLike:
		return c.infix(" LIKE ", " ESCAPE ")
	case OpCast, OpAssign:
		return fmt.Sprintf("CAST(%s AS %s)", c.Args[0], c.Typ)
	case OpCase:
		return c.formatCase()
	case opRegistered:
		return fmt.Sprintf("%s(%s)", strings.Trim(c.Args[0].String(), "'"), list(c.Args[1:]))
	}
	if precedence(c) == atom {
		return fmt.Sprintf("%s(%s)", c.Op, list(c.Args))
	}
	return c.infix(" " + string(c.Op) + " ")
}

// infix puts the separators between the operands, repeating the last.
func (c *Call) infix(separators ...string) string {
	parts := []string{c.operand(0)}
	for i := range c.Args[1:] {
		parts = append(parts, separators[min(i, len(separators)-1)], c.operand(i+1))
	}
	return strings.Join(parts, "")
}

func (c *Call) formatCase() string {
	text, rest := []byte("CASE"), c.Args
	for ; len(rest) > 1; rest = rest[2:] {
		text = fmt.Appendf(text, " WHEN %s THEN %s", rest[0], rest[1])
	}
	return fmt.Sprintf("%s ELSE %s END", text, rest[0])
}

// operand is argument i, in parentheses if it would otherwise be misread.
func (c *Call) operand(i int) string {
	outer, inner := precedence(c), precedence(c.Args[i])
	if inner > outer || inner == outer && i == 0 && (outer == sum || outer == product) {
		return c.Args[i].String()
	}
	return "(" + c.Args[i].String() + ")"
}

// How tightly operators bind, loosest first.
const (
	disjunction = iota
	conjunction
	negation
	comparison
	concatenation
	sum
	product
	sign
	atom
)

func precedence(e Expr) int {
	call, ok := e.(*Call)
	if !ok {
		return atom
	}
	switch call.Op {
	case OpOr:
		return disjunction
	case OpAnd:
		return conjunction
	case OpNot:
		return negation
	case OpEqual, OpNotEqual, OpLess, OpLessEqual, OpGreater, OpGreaterEqual, OpNotDistinct, OpIsNull, OpIn, OpInList, OpLike:
		return comparison
	case OpConcat:
		return concatenation
	case OpAdd, OpSubtract:
		return sum
	case OpMultiply, OpDivide, OpModulo:
		return product
	case OpNegate:
		return sign
	default:
		return atom
	}
}

func list[T fmt.Stringer](items []T) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = item.String()
	}
	return strings.Join(texts, ", ")
}
