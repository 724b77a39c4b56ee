package bind

import (
	"slices"

	"github.com/pingcap/tidb/pkg/parser/ast"

	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/planner/logical"
	"github.com/troupe-db/troupe/planner/sql/internal/dialect"
	"github.com/troupe-db/troupe/planner/sql/lex"
	"github.com/troupe-db/troupe/schema"
)

func (b *binder) insert(node *ast.InsertStmt) (logical.Node, error) {
	kind := Insert
	if node.IsReplace {
		kind = Merge
	} else if node.OnDuplicate != nil {
		kind = Upsert
	}
	source, err := b.target(kind, node.Table)
	if err != nil {
		return nil, err
	}
	positions, err := b.insertedPositions(node)
	if err != nil {
		return nil, err
	}
	given, err := b.givenRows(node.Select, positions)
	if err != nil {
		return nil, err
	}
	rows, err := b.complete(given, positions)
	if err != nil || kind != Upsert {
		return rows, b.blame(node, err)
	}
	return b.upsert(rows, source, node.OnDuplicate)
}

// insertedPositions lists the columns that are given values: those named, else all that SQL can see.
func (b *binder) insertedPositions(node *ast.InsertStmt) (positions []int, _ error) {
	table := b.result.Target
	if node.Select == nil { // DEFAULT VALUES
		return nil, nil
	}
	if len(node.Columns) > 0 {
		var targets []lex.Token
		for _, column := range node.Columns {
			targets = append(targets, b.tree.Name(column.Name))
		}
		return writtenPositions(table, targets)
	}
	for position, column := range table.Columns {
		if !column.Hidden {
			positions = append(positions, position)
		}
	}
	return positions, nil
}

// givenRows binds the VALUES or the query of an INSERT.
func (b *binder) givenRows(query ast.ResultSetNode, positions []int) (logical.Node, error) {
	if query == nil {
		return logical.OneRow(), nil
	}
	if b.bulk != nil {
		return b.givenLists(b.bulk, positions)
	}
	if plain, ok := query.(*ast.SelectStmt); ok && plain.Lists != nil && plain.With == nil && plain.OrderBy == nil && plain.Limit == nil {
		return b.givenValues(plain.Lists, positions)
	}
	rows, err := b.query(query, nil)
	if err != nil {
		return nil, err
	}
	return rows.node, b.checkWidth(query, len(rows.fields), len(positions))
}

// givenValues converts each value straight to its column's type, so that rows need not agree among themselves.
func (b *binder) givenValues(rows []*ast.RowExpr, positions []int) (_ logical.Node, err error) {
	columns := b.result.Target.Columns
	values, s := &logical.Values{}, &scope{rules: rules{clause: "VALUES"}}
	for _, position := range positions {
		values.Columns = append(values.Columns, b.columns.New(columns[position].Name, columns[position].Type))
	}
	values.Rows, err = collect(rows, func(row *ast.RowExpr) ([]expr.Expr, error) {
		bound := make([]expr.Expr, len(positions))
		err := b.checkWidth(row, len(row.Values), len(positions))
		for i := 0; err == nil && i < len(bound); i++ {
			bound[i], err = b.written(row.Values[i], &columns[positions[i]], s)
		}
		return bound, err
	})
	return values, err
}

func (b *binder) checkWidth(row ast.Node, values, columns int) error {
	if values != columns {
		return b.errorAt(row, schema.CodeSyntax, "the number of values is %d, but the number of columns is %d", values, columns)
	}
	return nil
}

// complete makes whole rows of the given columns and the defaults of the others.
func (b *binder) complete(given logical.Node, positions []int) (_ logical.Node, err error) {
	table, output := b.result.Target, given.Output()
	row := make([]expr.Expr, len(table.Columns))
	for position := range row {
		if i := slices.Index(positions, position); i >= 0 {
			row[position], err = expr.AssignTo(&table.Columns[position], output[i])
		} else {
			row[position], err = Default(&table.Columns[position])
		}
		if err != nil {
			return nil, err
		}
	}
	return b.yield(given, row), nil
}

// upsert joins the incoming rows to those that already have their keys, and picks each column from one or the other.
func (b *binder) upsert(incoming logical.Node, source *ast.TableSource, assignments []*ast.Assignment) (logical.Node, error) {
	present, err := b.scanTarget(source)
	if err != nil {
		return nil, err
	}
	fresh := incoming.Output()
	present.scope.incoming = fresh
	sameKey, err := collect(present.Table.KeyPositions(), func(position int) (expr.Expr, error) {
		return expr.NewCall(expr.OpEqual, fresh[position], present.Columns[position])
	})
	if err != nil {
		return nil, err
	}
	row, err := b.assign(assignments, present)
	for position := 0; err == nil && position < len(row); position++ {
		if row[position], err = expr.NewCall(expr.OpCase, isMissing(present.Scan), fresh[position], row[position]); err == nil {
			row[position], err = expr.AssignTo(&present.Table.Columns[position], row[position])
		}
	}
	if err != nil {
		return nil, err
	}
	join := &logical.Join{Kind: logical.LeftJoin, Left: incoming, Right: present.node, On: expr.And(sameKey...)}
	return b.yield(join, append(row, present.key()...)), nil
}

// incomingValue binds VALUES(column).
func (b *binder) incomingValue(call *dialect.Call, s *scope) (expr.Expr, error) {
	for s != nil && s.incoming == nil {
		s = s.outer
	}
	if s != nil && len(call.Args) == 1 {
		if name, ok := b.bareName(call.Args[0]); ok {
			position, err := writtenPosition(b.result.Target, name)
			return s.incoming[position], err
		}
	}
	return nil, schema.Errorf(schema.CodeSyntax, "VALUES(column) belongs in ON DUPLICATE KEY UPDATE")
}
