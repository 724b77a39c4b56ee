package bind

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/pingcap/tidb/pkg/parser/ast"

	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/planner/logical"
	"github.com/troupe-db/troupe/planner/sql/internal/dialect"
	"github.com/troupe-db/troupe/planner/sql/internal/names"
	"github.com/troupe-db/troupe/planner/sql/lex"
	"github.com/troupe-db/troupe/schema"
)

func (b *binder) tableName(name *ast.TableName) names.Qualified {
	return names.Qualified{Schema: b.tree.Name(name.Schema), Name: b.tree.Name(name.Name)}
}

// tableSource binds a table, a view, a CTE or a derived table, under its alias.
func (b *binder) tableSource(source *ast.TableSource, outer *scope) (rows relation, err error) {
	alias := b.tree.Name(source.AsName)
	if name, ok := source.Source.(*ast.TableName); ok {
		rows, err = b.namedTable(name, alias.Text)
	} else {
		rows, err = b.query(source.Source, outer)
	}
	if err != nil {
		return relation{}, err
	}
	if alias.Text != "" {
		rows.qualify("", alias.Text)
	}
	return rows, alias.Blame(rows.rename(texts(b.tree.ColumnNames(source.AsName))))
}

func (r relation) qualify(schemaName, table string) {
	for i := range r.fields {
		r.fields[i].schema, r.fields[i].table = schemaName, table
	}
}

// rename gives the starred fields new names, unless there are none.
func (r relation) rename(newNames []string) error {
	if len(newNames) == 0 {
		return nil
	}
	count := 0
	for i := range r.fields {
		if r.fields[i].unstarred {
			continue
		}
		if count < len(newNames) {
			r.fields[i].name = newNames[count]
		}
		count++
	}
	if count != len(newNames) {
		return schema.Errorf(schema.CodeSyntax, "the number of names is %d, but the number of columns is %d", len(newNames), count)
	}
	return nil
}

func texts(tokens []lex.Token) (all []string) {
	for _, token := range tokens {
		all = append(all, token.Text)
	}
	return all
}

func (b *binder) namedTable(node *ast.TableName, alias string) (relation, error) {
	name := b.tableName(node)
	if err := b.countRelation(); err != nil {
		return relation{}, err
	}
	if named := b.ctes.find(name); named != nil {
		return named.bind(name.Name)
	}
	found, err := b.namespace.Lookup(name)
	switch {
	case err != nil:
		return relation{}, err
	case found.View != nil:
		return b.view(found.View, name.Name)
	case found.Table != nil:
		return b.scan(found, node, alias)
	case strings.EqualFold(name.String(), "DUAL"):
		return relation{node: logical.OneRow()}, nil
	default:
		return relation{}, b.namespace.Unknown(name, b.ctes.names()...)
	}
}

// scan reads every column of a table; the rules drop those that go unused.
func (b *binder) scan(found names.Relation, node *ast.TableName, alias string) (relation, error) {
	table := found.Table
	hint, err := b.indexHint(table, node.IndexHints)
	if err != nil {
		return relation{}, err
	}
	scan := &logical.Scan{Table: table, Alias: alias, System: found.IsSystem(), Hint: hint}
	for _, column := range table.Columns {
		scan.Columns = append(scan.Columns, b.columns.New(column.Name, column.Type))
		scan.Fields = append(scan.Fields, column.ID)
	}
	if !scan.System {
		b.uses = append(b.uses, table.ID)
	}
	return relation{scan, scanFields(scan)}, b.spend(len(table.Columns))
}

func scanFields(scan *logical.Scan) []field {
	table := scan.Table
	fields := make([]field, 0, len(table.Columns)+2)
	// A cache of plain keys and values has only _key and _val, so there * shows them.
	hasOwnColumns := slices.ContainsFunc(table.Columns, func(c schema.Column) bool { return !c.Hidden && !names.IsWhole(c.Name) })
	for i, column := range table.Columns {
		if !column.Hidden {
			fields = append(fields, field{
				schema: table.Schema, table: table.Name, name: column.Name, value: scan.Columns[i], scan: scan,
				unstarred: hasOwnColumns && names.IsWhole(column.Name),
			})
		}
	}
	for _, name := range []string{schema.KeyName, schema.ValueName} {
		if column := table.ColumnNamed(name); !scan.System && (column == nil || column.Hidden) {
			fields = append(fields, field{schema: table.Schema, table: table.Name, name: name, scan: scan, unstarred: true})
		}
	}
	return fields
}

// whole builds _key or _val: one column, or a document of several.
func whole(scan *logical.Scan, name string) (expr.Expr, error) {
	positions, scalar := names.Parts(scan.Table, name)
	if scalar {
		return scan.Columns[positions[0]], nil
	}
	var members []expr.Expr
	for _, position := range positions {
		members = append(members, text(scan.Table.Columns[position].Name), scan.Columns[position])
	}
	object, err := expr.Function("JSON_OBJECT", members...)
	if err != nil {
		return nil, err
	}
	return expr.NewCall(expr.OpCase, isMissing(scan), expr.Null(object.Type()), object)
}

// isMissing is true where an outer join found no row of the table.
func isMissing(scan *logical.Scan) expr.Expr {
	return expr.IsNull(scan.Columns[scan.Table.KeyPositions()[0]])
}

func (b *binder) indexHint(table *schema.Table, hints []*ast.IndexHint) (*logical.IndexHint, error) {
	var result *logical.IndexHint
	var wanted, ignored []*schema.Index
	for _, hint := range hints {
		listed, err := collect(hint.IndexNames, func(name ast.CIStr) (*schema.Index, error) {
			return names.Index(table, b.tree.Name(name))
		})
		if err != nil {
			return nil, err
		}
		result = cmp.Or(result, &logical.IndexHint{})
		if hint.HintType == ast.HintIgnore {
			ignored = append(ignored, listed...)
		} else {
			wanted, result.Prefer = append(wanted, listed...), true
		}
	}
	for i := 0; result != nil && i < len(table.Indexes); i++ {
		if index := &table.Indexes[i]; !slices.Contains(ignored, index) && (!result.Prefer || slices.Contains(wanted, index)) {
			result.Allowed = append(result.Allowed, index)
		}
	}
	return result, nil
}

// view binds a view's text in place of its name.
func (b *binder) view(view *schema.View, at lex.Token) (relation, error) {
	if slices.Contains(b.views, view) {
		return relation{}, at.Errorf(schema.CodeBadDefinition, "view %s depends on itself", view.Name)
	}
	b.uses = append(b.uses, view.ID)
	rows, err := b.viewQuery(view)
	if err != nil {
		cause := schema.AsError(err) // Its position is in the view's text, not the user's.
		if cause.Code == schema.CodeLimit {
			return relation{}, at.Errorf(cause.Code, "%s", cause.Message)
		}
		return relation{}, at.Errorf(cause.Code, "in view %s: %s", view.Name, cause.Message)
	}
	rows.qualify(view.Schema, view.Name)
	return rows, nil
}

func (b *binder) viewQuery(view *schema.View) (relation, error) {
	source, err := lex.Scan(view.Query)
	if err != nil {
		return relation{}, err
	}
	tree, err := dialect.ParseStatement(source, source.Cursor())
	if err != nil {
		return relation{}, err
	}
	inner := &binder{statement: b.statement, tree: tree, namespace: b.namespace, views: append(slices.Clip(b.views), view)}
	inner.namespace.Schema = view.SearchSchema
	rows, err := inner.query(tree.Root, nil)
	if err != nil {
		return relation{}, err
	}
	return rows, rows.rename(view.Columns)
}

// lists binds TABLE(name type = list, ...), whose carrier holds three arguments a column.
func (b *binder) lists(args []ast.ExprNode, distinct bool, outer *scope) (relation, error) {
	unnest := &logical.Unnest{Input: logical.OneRow()}
	s := &scope{outer: outer, rules: rules{clause: "TABLE"}}
	for column := range slices.Chunk(args, 3) {
		name, _ := b.bareName(column[0])
		elements, err := b.expressions(rowItems(column[2]), s)
		if err != nil {
			return relation{}, err
		}
		list := elements[0]
		if len(elements) > 1 || list.Type().Kind != schema.JSON {
			if list, err = expr.Function("JSON_ARRAY", elements...); err != nil {
				return relation{}, name.Blame(err)
			}
		}
		unnest.Lists = append(unnest.Lists, list)
		unnest.Columns = append(unnest.Columns, b.columns.New(name.Text, b.tree.Type(column[1])))
	}
	if distinct {
		return relationOf(&logical.Aggregate{Input: unnest, Keys: unnest.Columns}), nil
	}
	return relationOf(unnest), nil
}

// elements binds UNNEST(list, ...), whose columns are documents.
func (b *binder) elements(args []ast.ExprNode, outer *scope) (relation, error) {
	lists, err := b.expressions(args, &scope{outer: outer, rules: rules{clause: "UNNEST"}})
	unnest, document := &logical.Unnest{Input: logical.OneRow(), Lists: lists}, schema.TypeOf(schema.JSON)
	for i := 0; err == nil && i < len(lists); i++ {
		lists[i], err = expr.Cast(lists[i], document)
		unnest.Columns = append(unnest.Columns, b.columns.New("C"+strconv.Itoa(i+1), document))
	}
	return relationOf(unnest), err
}

// relationOf names a node's values after its columns.
func relationOf(node logical.Node) relation {
	rows := relation{node: node}
	for _, column := range node.Output() {
		rows.fields = append(rows.fields, field{name: column.Name, value: column})
	}
	return rows
}
