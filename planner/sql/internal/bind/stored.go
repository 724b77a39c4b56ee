package bind

import (
	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/planner/sql/internal/dialect"
	"github.com/troupe-db/troupe/planner/sql/lex"
	"github.com/troupe-db/troupe/schema"
)

// Default binds the value that a column gets when a new row names none.
func Default(column *schema.Column) (expr.Expr, error) {
	if column.Default == "" {
		return expr.Null(column.Type), nil
	}
	source, err := lex.Scan(column.Default)
	if err != nil {
		return nil, err
	}
	return DefaultAt(source, source.Cursor(), column)
}

// DefaultAt binds a column's default from the term at the cursor.
func DefaultAt(source *lex.Source, cursor *lex.Cursor, column *schema.Column) (expr.Expr, error) {
	tree, node, err := dialect.ParseTerm(source, cursor)
	if err != nil {
		return nil, err
	}
	b := newBinder(source, tree)
	value, err := b.expression(node, &scope{rules: rules{clause: "DEFAULT"}})
	if err != nil {
		return nil, err
	}
	value, err = failEarly(expr.AssignTo(column, value))
	return value, b.blame(node, err)
}

// Check binds a table's CHECK condition. The id of each column in it is the column's position.
func Check(table *schema.Table, condition string) (expr.Expr, error) {
	source, err := lex.Scan(condition)
	if err != nil {
		return nil, err
	}
	return CheckAt(source, source.Cursor(), table)
}

// CheckAt is like Check for the expression at the cursor.
func CheckAt(source *lex.Source, cursor *lex.Cursor, table *schema.Table) (expr.Expr, error) {
	return rowCondition(source, cursor, table, "CHECK", nil)
}

// Filter is like Check for a condition that takes parameters, and also sees hidden columns.
func Filter(source *lex.Source, table *schema.Table, parameters []schema.Type) (expr.Expr, error) {
	shown, cursor := table.Clone(), source.Cursor()
	for i := range shown.Columns {
		shown.Columns[i].Hidden = false
	}
	condition, err := rowCondition(source, cursor, shown, "the condition of a watch", parameters)
	if err != nil {
		return nil, err
	}
	return condition, cursor.ExpectEnd()
}

func rowCondition(source *lex.Source, cursor *lex.Cursor, table *schema.Table, clause string, parameters []schema.Type) (expr.Expr, error) {
	tree, node, err := dialect.ParseExpression(source, cursor)
	if err != nil {
		return nil, err
	}
	b := newBinder(source, tree)
	b.parameters = parameters
	return b.condition(node, rowScope(table, clause))
}

// IndexedAt is like CheckAt for the expression of an index, which may be of any type.
func IndexedAt(source *lex.Source, cursor *lex.Cursor, table *schema.Table) (expr.Expr, error) {
	tree, node, err := dialect.ParseExpression(source, cursor)
	if err != nil {
		return nil, err
	}
	return newBinder(source, tree).expression(node, rowScope(table, "an index"))
}

func rowScope(table *schema.Table, clause string) *scope {
	s := &scope{rules: rules{clause: clause}}
	for position, column := range table.Columns {
		if !column.Hidden {
			value := &expr.Column{ID: expr.ColumnID(position), Name: column.Name, Typ: column.Type}
			s.fields = append(s.fields, field{schema: table.Schema, table: table.Name, name: column.Name, value: value})
		}
	}
	return s
}
