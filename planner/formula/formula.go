package formula

import (
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/schema"
)

// Formula is the expressions of a computed index, in the very forms that queries compare.
// The id of a column in them is a position: first come the inputs, then an element of each list.
// The inputs are the table's columns until [Formula.Store], and the index's after [Of].
type Formula struct {
	// Lists has the collections to iterate over. One may read the elements of those before it.
	Lists []expr.Expr
	// Keys has the expression, or one for each key of m['a', 'b']. It is empty for m[*].
	Keys []expr.Expr
	// Map is the m of m[*]. A query compares expr.KeyOf of an expr.OpElementAt over it.
	Map expr.Expr
}

// Store makes the formula that of an index of a table, and sets the index's columns to those that it reads.
// For a key index, the first of them is the table's key.
func (f *Formula) Store(table *schema.Table, index *schema.Index) error {
	var inputs []int
	if index.Kind == schema.KeyIndex {
		inputs = append(inputs, table.KeyPositions()...)
	}
	for _, e := range slices.Concat(f.Lists, f.Keys, []expr.Expr{f.Map}) {
		if !expr.IsPure(e) {
			return schema.Errorf(schema.CodeBadDefinition,
				"an index must depend on the row alone: not on the time, chance, a parameter, a subquery or a registered function")
		}
		for _, column := range expr.Columns(e) {
			if position := int(column.ID); position < len(table.Columns) && !slices.Contains(inputs, position) {
				inputs = append(inputs, position)
			}
		}
	}
	if len(inputs) == 0 {
		return schema.Errorf(schema.CodeBadDefinition, "an index must read a column")
	}
	for _, position := range inputs {
		index.Columns = append(index.Columns, schema.IndexColumn{Column: table.Columns[position].ID})
	}
	var err error
	index.Formula, err = proto.Marshal(f.encode(func(id expr.ColumnID) int {
		if list := int(id) - len(table.Columns); list >= 0 {
			return len(inputs) + list
		}
		return slices.Index(inputs, int(id))
	}))
	return err
}

func (f *Formula) encode(position func(expr.ColumnID) int) *messages.IndexFormula {
	encode := func(e expr.Expr) *messages.Expr { return expr.ToProto(expr.Fold(e), position) }
	encoded := &messages.IndexFormula{Map: encode(f.Map)}
	for _, list := range f.Lists {
		encoded.Lists = append(encoded.Lists, encode(list))
	}
	for _, key := range f.Keys {
		encoded.Keys = append(encoded.Keys, encode(key))
	}
	return encoded
}

// Of reads the formula of an index. Its inputs have the types that the table's columns have now.
func Of(table *schema.Table, index *schema.Index) (*Formula, error) {
	var encoded messages.IndexFormula
	malformed := proto.Unmarshal(index.Formula, &encoded) != nil || len(encoded.Keys) > 0 == (encoded.Map != nil)
	decode := func(m *messages.Expr) expr.Expr {
		e, err := expr.FromProto(m)
		if err != nil {
			malformed = true
			return nil
		}
		return expr.Rewrite(e, func(e expr.Expr) expr.Expr {
			if column, ok := e.(*expr.Column); ok && int(column.ID) < len(index.Columns) {
				return &expr.Column{ID: column.ID, Typ: table.Column(index.Columns[column.ID].Column).Type}
			}
			return e
		})
	}
	f := &Formula{Map: decode(encoded.Map)}
	for _, list := range encoded.Lists {
		f.Lists = append(f.Lists, decode(list))
	}
	for _, key := range encoded.Keys {
		f.Keys = append(f.Keys, decode(key))
	}
	if malformed {
		return nil, schema.Errorf(schema.CodeCorrupt, "index %s has a malformed formula", index.Name)
	}
	return f, nil
}

// Over returns one of a formula's expressions as a query would write it, given the query's
// columns for the inputs and elements. It is nil if the query lacks one that it reads.
func Over(e expr.Expr, columns []*expr.Column) expr.Expr {
	if slices.ContainsFunc(expr.Columns(e), func(c *expr.Column) bool { return int(c.ID) >= len(columns) || columns[c.ID] == nil }) {
		return nil
	}
	return expr.Rewrite(e, func(e expr.Expr) expr.Expr {
		if column, ok := e.(*expr.Column); ok {
			return columns[column.ID]
		}
		return e
	})
}
