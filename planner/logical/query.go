package logical

import (
	"slices"

	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/schema"
)

// Query is a whole statement's tree. Its result is Root.Output(), in the order
// of a Sort that has only Project, Filter and Limit nodes above it. A write is
// a query that yields the old keys and the new rows.
type Query struct {
	Root    Node
	Columns *Columns
	// Sources are the trees that Shared nodes read, each after those it reads itself.
	Sources []*Query
	// Uses lists the tables and views that the text names, itself or through views. Rights are checked on them.
	Uses []schema.TableID
}

// Trees lists the query's sources, and then the query.
func (q *Query) Trees() []*Query { return append(slices.Clip(q.Sources), q) }

// Columns hands out the columns of one query. The zero value is ready to use.
type Columns struct {
	last expr.ColumnID
}

// New returns a column with a fresh id. Its name serves only to explain plans.
func (c *Columns) New(name string, typ schema.Type) *expr.Column {
	c.last++
	return &expr.Column{ID: c.last, Name: name, Typ: typ}
}

// Like returns a fresh column with the name and type of another.
func (c *Columns) Like(column *expr.Column) *expr.Column {
	return c.New(column.Name, column.Typ)
}

// Define names the value of an expression. A plain column stays itself.
func (c *Columns) Define(name string, value expr.Expr) Item {
	if column, ok := value.(*expr.Column); ok {
		return Item{Column: column, Value: column}
	}
	return Item{Column: c.New(name, value.Type()), Value: value}
}

// PassOn returns the items that pass columns through a Project unchanged.
func PassOn(columns []*expr.Column) []Item {
	items := make([]Item, len(columns))
	for i, column := range columns {
		items[i] = Item{Column: column, Value: column}
	}
	return items
}

// PassesOn reports whether the item passes a column on rather than defines one.
func (item Item) PassesOn() bool {
	column, ok := item.Value.(*expr.Column)
	return ok && column.ID == item.Column.ID
}

// Where filters a node by the conjunction of conditions, if there are any.
func Where(n Node, conditions []expr.Expr) Node {
	if len(conditions) == 0 {
		return n
	}
	return &Filter{Input: n, Condition: expr.And(conditions...)}
}

// Conditions returns the conjuncts of On.
func (n *Join) Conditions() []expr.Expr { return expr.Conjuncts(n.On) }

// SetConditions makes On the conjunction of conditions.
func (n *Join) SetConditions(conditions []expr.Expr) {
	n.On = nil
	if len(conditions) > 0 {
		n.On = expr.And(conditions...)
	}
}

// NewJoin joins two nodes on the conjunction of conditions.
func NewJoin(kind JoinKind, left, right Node, conditions []expr.Expr) *Join {
	join := &Join{Kind: kind, Left: left, Right: right}
	join.SetConditions(conditions)
	return join
}

// AllLike is Like for each of some columns.
func (c *Columns) AllLike(columns []*expr.Column) []*expr.Column {
	fresh := make([]*expr.Column, len(columns))
	for i, column := range columns {
		fresh[i] = c.Like(column)
	}
	return fresh
}
