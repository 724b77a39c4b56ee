package oql

import (
	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/planner/formula"
	"github.com/troupe-db/troupe/planner/logical"
	"github.com/troupe-db/troupe/planner/oql/internal/syntax"
	"github.com/troupe-db/troupe/schema"
)

// BindIndex binds an index's definition, such as "/users u, u.dependents d" and "d.name", and finds its table.
func BindIndex(context Context, from, expression string) (*schema.Table, *formula.Formula, error) {
	iterators, err := syntax.ParseFrom(from)
	if err != nil {
		return nil, nil, err
	}
	node, err := syntax.ParseExpression(expression)
	if err != nil {
		return nil, nil, err
	}
	b, index := &binder{Context: context, scope: &scope{}}, &formula.Formula{}
	if b.indexedIterators(iterators, index); b.err != nil {
		return nil, nil, b.err
	}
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
	return b.indexed, index, b.err
}

func (b *binder) indexedIterators(iterators []syntax.Named, index *formula.Formula) {
	region, part := iterators[0], "value"
	if view, isView := regionViews[region.Name]; isView && len(region.Args) == 1 {
		region.Node, part = region.Args[0], view
	}
	if b.at = region.At; region.Kind != syntax.Region {
		b.fail(schema.CodeBadDefinition, "an index's first iterator must be a region")
		return
	}
	if b.indexed = b.table(region.Node); b.indexed == nil {
		return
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
