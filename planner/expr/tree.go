package expr

import "github.com/troupe-db/troupe/schema"

// Expr is a *Column, *Parameter, *Literal, *Call or *Subquery. A node never changes once built, so trees share nodes.
type Expr interface {
	// Type is the type of the expression's value.
	Type() schema.Type
	// String is the expression as EXPLAIN shows it.
	String() string
}

// ColumnID names a column within one query. In a tree that came from [FromProto] it is a position in the input batch.
type ColumnID int32

// Column reads a column of the input.
type Column struct {
	ID   ColumnID
	Name string // For display only.
	Typ  schema.Type
}

// Parameter reads one of the statement's arguments, counting from 0.
type Parameter struct {
	Index int
	Typ   schema.Type
}

// Literal is a constant.
type Literal struct {
	Value schema.Value
	Typ   schema.Type
}

// Call applies an operator or function. Its arguments already have the types that it needs.
type Call struct {
	Op   Op
	Args []Expr
	Typ  schema.Type
}

// SubqueryKind says what a subquery makes of its rows.
type SubqueryKind uint8

// The kinds of subquery. x IN (...) is x = ANY (...), and x < ALL (...) is NOT (x >= ANY (...)).
const (
	SubqueryScalar SubqueryKind = iota // The one value, or NULL without a row.
	SubqueryExists                     // Whether there is a row.
	SubqueryAny                        // Whether Operands compare true with some row, in three-valued logic.
)

// Subquery is a query inside an expression. The optimizer turns each into a join, so none is ever evaluated.
type Subquery struct {
	Kind     SubqueryKind
	Plan     any    // The logical plan, which this package does not look into.
	Operands []Expr // For SubqueryAny: one for each column of the plan.
	Compare  Op     // For SubqueryAny: operand Compare column.
	Typ      schema.Type
}

// Type implements [Expr].
func (c *Column) Type() schema.Type { return c.Typ }

// Type implements [Expr].
func (p *Parameter) Type() schema.Type { return p.Typ }

// Type implements [Expr].
func (l *Literal) Type() schema.Type { return l.Typ }

// Type implements [Expr].
func (c *Call) Type() schema.Type { return c.Typ }

// Type implements [Expr].
func (s *Subquery) Type() schema.Type { return s.Typ }
