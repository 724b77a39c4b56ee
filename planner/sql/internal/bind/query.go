package bind

import (
	"strconv"

	"github.com/pingcap/tidb/pkg/parser/ast"

	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/planner/logical"
	"github.com/troupe-db/troupe/schema"
)

// query binds a SELECT, VALUES or set operation. The fields of the result match its node's output.
func (b *binder) query(node ast.Node, outer *scope) (relation, error) {
	if err := b.countRelation(); err != nil {
		return relation{}, err
	}
	switch node := node.(type) {
	case *ast.SelectStmt:
		inner, err := b.with(node.With, outer)
		if err != nil {
			return relation{}, err
		}
		return inner.selectBlock(node, outer)
	case *ast.SetOprStmt:
		return b.compound(&ast.SetOprSelectList{With: node.With, Selects: node.SelectList.Selects, OrderBy: node.OrderBy, Limit: node.Limit}, outer)
	case *ast.SetOprSelectList:
		return b.compound(node, outer)
	default:
		return relation{}, b.errorAt(node, schema.CodeSyntax, "expected a query")
	}
}

// compound binds set operations, or a query in parentheses, with the clauses around them.
func (b *binder) compound(node *ast.SetOprSelectList, outer *scope) (relation, error) {
	with := node.With
	if only, ok := node.Selects[0].(*ast.SelectStmt); ok && only.With == with {
		with = nil // TiDB hangs a parenthesized SELECT's WITH on both nodes.
	}
	inner, err := b.with(with, outer)
	if err != nil {
		return relation{}, err
	}
	rows, err := inner.setOperation(node.Selects, outer)
	if err != nil || node.OrderBy == nil && node.Limit == nil {
		return rows, err
	}
	everything := &ast.FieldList{Fields: []*ast.SelectField{{WildCard: &ast.WildCardField{}}}}
	return inner.selectFrom(rows, &ast.SelectStmt{Fields: everything, OrderBy: node.OrderBy, Limit: node.Limit}, outer)
}

// setOperator returns the operator that stands before an operand.
func setOperator(operand ast.Node) (kind logical.SetKind, all bool) {
	var operator *ast.SetOprType
	switch operand := operand.(type) {
	case *ast.SelectStmt:
		operator = operand.AfterSetOperator
	case *ast.SetOprSelectList:
		operator = operand.AfterSetOperator
	}
	if operator == nil {
		return logical.Union, true
	}
	switch *operator {
	case ast.Intersect, ast.IntersectAll:
		return logical.Intersect, *operator == ast.IntersectAll
	case ast.Except, ast.ExceptAll:
		return logical.Except, *operator == ast.ExceptAll
	default:
		return logical.Union, *operator == ast.UnionAll
	}
}

// setOperation binds a flat list of operands, among which INTERSECT binds tighter than UNION and EXCEPT.
func (b *binder) setOperation(operands []ast.Node, outer *scope) (relation, error) {
	var runs [][]ast.Node // Of operands joined by INTERSECT.
	for i, operand := range operands {
		if kind, _ := setOperator(operand); i == 0 || kind != logical.Intersect {
			runs = append(runs, nil)
		}
		runs[len(runs)-1] = append(runs[len(runs)-1], operand)
	}
	var heads []ast.Node
	terms, err := collect(runs, func(run []ast.Node) (relation, error) {
		heads = append(heads, run[0])
		inputs, err := collect(run, func(operand ast.Node) (relation, error) { return b.query(operand, outer) })
		if err != nil {
			return relation{}, err
		}
		return b.leftToRight(inputs, run)
	})
	if err != nil {
		return relation{}, err
	}
	return b.leftToRight(terms, heads)
}

// leftToRight joins each input to those before it by its operand's operator. A run of one operator makes one node.
func (b *binder) leftToRight(inputs []relation, operands []ast.Node) (relation, error) {
	result := inputs[0]
	for start, end := 1, 1; start < len(inputs); start = end {
		kind, all := setOperator(operands[start])
		for end++; end < len(inputs); end++ {
			if nextKind, nextAll := setOperator(operands[end]); nextKind != kind || nextAll != all {
				break
			}
		}
		var err error
		if result, err = b.combine(kind, all, append([]relation{result}, inputs[start:end]...)); err != nil {
			return relation{}, b.blame(operands[start], err)
		}
	}
	return result, nil
}

func (b *binder) combine(kind logical.SetKind, all bool, inputs []relation) (relation, error) {
	columns, err := b.commonColumns(inputs)
	if err != nil {
		return relation{}, err
	}
	nodes, err := collect(inputs, func(input relation) (logical.Node, error) { return b.conform(input.node, columns) })
	return relationOf(&logical.SetOperation{Kind: kind, All: all, Inputs: nodes, Columns: columns}), err
}

// commonColumns makes columns that can hold the rows of all the inputs, named after the first.
func (b *binder) commonColumns(inputs []relation) ([]*expr.Column, error) {
	var columns []*expr.Column
	for _, f := range inputs[0].fields {
		columns = append(columns, b.columns.New(f.name, f.value.Type()))
	}
	for _, input := range inputs[1:] {
		if len(input.fields) != len(columns) {
			return nil, schema.Errorf(schema.CodeSyntax, "the two sides of a set operation have %d and %d columns", len(columns), len(input.fields))
		}
		for i, f := range input.fields {
			var err error
			if columns[i].Typ, err = expr.CommonType(columns[i].Typ, f.value.Type()); err != nil {
				return nil, schema.Within(err, "column %d of the set operation", i+1)
			}
		}
	}
	return columns, nil
}

// conform casts a node's output to the types of the columns.
func (b *binder) conform(node logical.Node, columns []*expr.Column) (logical.Node, error) {
	var values []expr.Expr
	for i, column := range node.Output() {
		value, err := expr.Cast(column, columns[i].Typ)
		if err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return b.yield(node, values), nil
}

// yield returns a node whose output is exactly the values, which refer only to the input's columns.
func (b *binder) yield(input logical.Node, values []expr.Expr) logical.Node {
	output := input.Output()
	project, unchanged := &logical.Project{Input: input}, len(values) == len(output)
	for i, value := range values {
		project.Items = append(project.Items, b.columns.Define("", value))
		unchanged = unchanged && value == expr.Expr(output[i])
	}
	if unchanged {
		return input
	}
	return project
}

// values binds the rows of VALUES. Each column takes the type common to its values.
func (b *binder) values(rows []*ast.RowExpr, outer *scope) (relation, error) {
	s := &scope{outer: outer, rules: rules{clause: "VALUES"}}
	width := len(rows[0].Values)
	bound, err := collect(rows, func(row *ast.RowExpr) ([]expr.Expr, error) {
		if len(row.Values) != width {
			return nil, b.errorAt(row, schema.CodeSyntax, "this row has %d values, but the first has %d", len(row.Values), width)
		}
		return b.expressions(row.Values, s)
	})
	if err != nil {
		return relation{}, err
	}
	values := &logical.Values{Rows: bound}
	column := make([]expr.Expr, len(bound))
	for i := range width {
		for r, row := range bound {
			column[r] = row[i]
		}
		unified, common, err := expr.Unify(column...)
		if err != nil {
			return relation{}, b.blame(rows[0].Values[i], err)
		}
		for r, row := range bound {
			row[i] = unified[r]
		}
		values.Columns = append(values.Columns, b.columns.New("C"+strconv.Itoa(i+1), common))
	}
	return relationOf(values), nil
}
