package bind

import (
	"slices"

	"github.com/pingcap/tidb/pkg/parser/ast"

	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/planner/logical"
	"github.com/troupe-db/troupe/planner/sql/internal/names"
	"github.com/troupe-db/troupe/planner/sql/lex"
	"github.com/troupe-db/troupe/schema"
)

// WriteKind is what a write does with each row of its plan.
type WriteKind uint8

// The kinds of write, which package sql describes.
const (
	Insert WriteKind = iota + 1
	Merge
	Update
	Delete
	Upsert
)

// target finds the table that a statement writes.
func (b *binder) target(kind WriteKind, tables *ast.TableRefsClause) (source *ast.TableSource, err error) {
	source = tables.TableRefs.Left.(*ast.TableSource)
	b.result.Kind = kind
	b.result.Target, err = b.namespace.Writable(b.tableName(source.Source.(*ast.TableName)))
	return source, err
}

// targetRows is the target's present rows, or some of them.
type targetRows struct {
	*logical.Scan
	node  logical.Node
	scope *scope
}

func (b *binder) scanTarget(source *ast.TableSource) (targetRows, error) {
	alias := b.tree.Name(source.AsName).Text
	rows, err := b.scan(names.Relation{Table: b.result.Target}, source.Source.(*ast.TableName), alias)
	if err != nil {
		return targetRows{}, err
	}
	if alias != "" {
		rows.qualify("", alias)
	}
	return targetRows{rows.node.(*logical.Scan), rows.node, &scope{fields: rows.fields}}, nil
}

func (r targetRows) key() (key []expr.Expr) {
	for _, position := range r.Table.KeyPositions() {
		key = append(key, r.Columns[position])
	}
	return key
}

// chooseRows binds the clauses that UPDATE and DELETE share.
func (b *binder) chooseRows(kind WriteKind, node *ast.DeleteStmt) (rows targetRows, err error) {
	source, err := b.target(kind, node.TableRefs)
	if err != nil {
		return rows, err
	}
	if rows, err = b.scanTarget(source); err != nil {
		return rows, err
	}
	if rows.node, err = b.where(rows.node, node.Where, rows.scope); err != nil {
		return rows, err
	}
	if node.Order != nil {
		rows.scope.rules = rules{clause: "ORDER BY"}
		keys, err := b.sortKeys(node.Order.Items, rows.scope)
		if err != nil {
			return rows, err
		}
		input := b.extend(rows.node)
		sort := &logical.Sort{Keys: input.sortKeys(keys)}
		sort.Input, rows.node = input.node(), sort
	}
	rows.node, err = b.limit(rows.node, node.Limit)
	return rows, err
}

func (b *binder) delete(node *ast.DeleteStmt) (logical.Node, error) {
	b, err := b.with(node.With, nil)
	if err != nil {
		return nil, err
	}
	rows, err := b.chooseRows(Delete, node)
	if err != nil {
		return nil, err
	}
	return b.yield(rows.node, rows.key()), nil
}

func (b *binder) update(node *ast.UpdateStmt) (logical.Node, error) {
	b, err := b.with(node.With, nil)
	if err != nil {
		return nil, err
	}
	rows, err := b.chooseRows(Update, &ast.DeleteStmt{TableRefs: node.TableRefs, Where: node.Where, Order: node.Order, Limit: node.Limit})
	if err != nil {
		return nil, err
	}
	row, err := b.assign(node.List, rows)
	if err != nil {
		return nil, err
	}
	return b.yield(rows.node, append(row, rows.key()...)), nil
}

// assign returns the row after the assignments. All of them read the row as it was before.
func (b *binder) assign(assignments []*ast.Assignment, rows targetRows) ([]expr.Expr, error) {
	var targets []lex.Token
	for _, assignment := range assignments {
		ref := b.reference(assignment.Column)
		if !ref.inTable(&rows.scope.fields[0]) {
			return nil, rows.scope.unknown(ref)
		}
		targets = append(targets, ref.name)
	}
	positions, err := writtenPositions(rows.Table, targets)
	if err != nil {
		return nil, err
	}
	row := asExpressions(rows.Columns)
	rows.scope.rules = rules{clause: "SET"}
	for i, position := range positions {
		if row[position], err = b.written(assignments[i].Expr, &rows.Table.Columns[position], rows.scope); err != nil {
			return nil, err
		}
	}
	return row, nil
}

// writtenPositions resolves the columns that a statement gives values to.
func writtenPositions(table *schema.Table, targets []lex.Token) (positions []int, _ error) {
	for _, name := range targets {
		position, err := writtenPosition(table, name)
		if err != nil {
			return nil, err
		}
		if slices.Contains(positions, position) {
			return nil, name.Errorf(schema.CodeSyntax, "column %s is given two values", table.Columns[position].Name)
		}
		positions = append(positions, position)
	}
	return positions, nil
}

func writtenPosition(table *schema.Table, name lex.Token) (int, error) {
	column, err := names.Column(table, name)
	switch {
	case err == nil:
		return table.Position(column.ID), nil
	case !names.IsWhole(name.Text):
		return 0, err
	}
	parts, scalar := names.Parts(table, name.Text)
	if !scalar || table.Columns[parts[0]].Hidden {
		return 0, name.Unsupported("writing this table's " + name.Text + " as a whole (name its columns)")
	}
	return parts[0], nil
}

// written binds a value for a column, which may be the word DEFAULT.
func (b *binder) written(node ast.ExprNode, column *schema.Column, s *scope) (expr.Expr, error) {
	if name, _ := b.bareName(node); name.Key == "DEFAULT" {
		return Default(column)
	}
	value, err := b.expression(node, s)
	if err != nil {
		return nil, err
	}
	value, err = failEarly(expr.AssignTo(column, value))
	return value, b.blame(node, err)
}
