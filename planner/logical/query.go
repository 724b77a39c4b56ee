package logical

import (
	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/schema"
)

// Query is a whole statement's tree. Its result is Root.Output(), in the order
// of a Sort that has only Project, Filter and Limit nodes above it. A write is
// a query that yields the old keys and the new rows.
type Query struct {
	Root    Node
	Columns *Columns
}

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
