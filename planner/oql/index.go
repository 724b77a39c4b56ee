package oql

import (
	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/planner/logical"
	"github.com/troupe-db/troupe/planner/oql/internal/syntax"
	"github.com/troupe-db/troupe/schema"
)

// IndexKeys is what an index on an expression holds for a row, in the very forms that queries compare.
// The id of a table's column is its position, and the elements of Lists[i] have the id len(table.Columns)+i.
type IndexKeys struct {
	// Lists has the collection of each iterator after the region. One may read the elements of those before it.
	Lists []expr.Expr
	// Keys has the expression, or one for each key of m['a', 'b']. It is empty for m[*].
	Keys []expr.Expr
	// Map is the m of m[*]. A query compares expr.KeyOf of an expr.OpElementAt over it.
	Map expr.Expr
}

// BindIndex binds an index's definition, such as "/users u, u.dependents d" and "d.name".
// The region is taken to be the table, whatever its name.
func BindIndex(table *schema.Table, from, expression string) (*IndexKeys, error) {
	iterators, err := syntax.ParseFrom(from)
	if err != nil {
		return nil, err
	}
	node, err := syntax.ParseExpression(expression)
	if err != nil {
		return nil, err
	}
	b, index := &binder{scope: &scope{}, indexed: table}, &IndexKeys{}
	b.indexedIterators(iterators, index)
	switch {
	case node.Kind != syntax.Index:
		index.Keys = append(index.Keys, b.indexKey(b.value(node)))
	case len(node.Args) == 1:
		index.Map = b.value(node.Args[0]).Expr
	default:
		for _, key := range node.Args[1:] {
			index.Keys = append(index.Keys, b.indexKey(b.elementAt(b.value(node.Args[0]), b.value(key))))
		}
	}
	return index, b.err
}

func (b *binder) indexedIterators(iterators []syntax.Named, index *IndexKeys) {
	region, part := iterators[0], "value"
	if view, isView := regionViews[region.Name]; isView && len(region.Args) == 1 {
		region.Node, part = region.Args[0], view
	}
	if b.at = region.At; region.Kind != syntax.Region {
		b.fail(schema.CodeBadDefinition, "an index's first iterator must be a region")
	}
	columns := make([]*expr.Column, len(b.indexed.Columns))
	for position, column := range b.indexed.Columns {
		columns[position] = &expr.Column{ID: expr.ColumnID(position), Name: column.Name, Typ: column.Type}
	}
	b.declare(region, rows{element: partOf(b.entry(b.indexed, columns), part)})
	for i, named := range iterators[1:] {
		source := b.unnest(nil, named)
		unnest := source.node.(*logical.Unnest)
		unnest.Columns[0].ID = expr.ColumnID(len(columns) + i)
		index.Lists = append(index.Lists, unnest.Lists[0])
		b.declare(named, source)
	}
}

func (b *binder) indexKey(v value) expr.Expr {
	switch {
	case v.kind() == schema.Null:
		return b.fail(schema.CodeUnknownColumn, "the expression is NULL or UNDEFINED for every entry of %s", b.indexed.Name).Expr
	case v.isDynamic():
		return b.key(v)
	default:
		return v.Expr
	}
}
