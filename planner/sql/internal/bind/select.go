package bind

import (
	"strings"

	"github.com/pingcap/tidb/pkg/parser/ast"

	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/planner/logical"
	"github.com/troupe-db/troupe/planner/sql/internal/dialect"
	"github.com/troupe-db/troupe/planner/sql/lex"
	"github.com/troupe-db/troupe/schema"
)

// item is one column of a select list, with * spelled out. It has either syntax or a field.
type item struct {
	name   string
	syntax ast.ExprNode
	field  *field
	at     lex.Token
}

func (i item) isNamed(name lex.Token) bool { return strings.EqualFold(i.name, name.Text) }

// block is a SELECT on its way to becoming a plan.
type block struct {
	*binder
	syntax *ast.SelectStmt
	scope  *scope
	node   logical.Node

	items []item
	// values holds those of the items, then the sort keys that are not among them.
	values    []expr.Expr
	having    expr.Expr
	order     []sortKey
	grouping  grouping
	windowing windowing
}

func (b *binder) selectBlock(node *ast.SelectStmt, outer *scope) (_ relation, err error) {
	switch carrier, args := dialect.Carried(node.Fields.Fields[0].Expr); carrier {
	case dialect.Lists, dialect.DistinctLists:
		return b.lists(args, carrier == dialect.DistinctLists, outer)
	case dialect.Elements:
		return b.elements(args, outer)
	}
	input := relation{node: logical.OneRow()}
	if node.Kind == ast.SelectStmtKindValues {
		input, err = b.values(node.Lists, outer)
	} else if node.From != nil {
		input, err = b.from(node.From.TableRefs, outer)
	}
	if err != nil {
		return relation{}, err
	}
	b.result.ForUpdate = b.result.ForUpdate || node.LockInfo != nil && node.LockInfo.LockType == ast.SelectLockForUpdate
	return b.selectFrom(input, node, outer)
}

// selectFrom binds the clauses of a SELECT other than FROM.
func (b *binder) selectFrom(input relation, node *ast.SelectStmt, outer *scope) (relation, error) {
	q := &block{binder: b, syntax: node, node: input.node}
	q.scope = &scope{outer: outer, fields: input.fields, windowSpecs: node.WindowSpecs}
	for _, step := range []func() error{
		q.bindWhere, q.listItems, q.bindGroupBy, q.bindItems, q.bindHaving, q.bindOrderBy, q.planGroups, q.planWindows,
	} {
		if err := step(); err != nil {
			return relation{}, err
		}
	}
	return q.planResult()
}

func (q *block) bindWhere() (err error) {
	q.node, err = q.where(q.node, q.syntax.Where, q.scope)
	return err
}

func (b *binder) where(input logical.Node, syntax ast.ExprNode, s *scope) (logical.Node, error) {
	if syntax == nil {
		return input, nil
	}
	s.rules = rules{clause: "WHERE"}
	condition, err := b.condition(syntax, s)
	return &logical.Filter{Input: input, Condition: condition}, err
}

func (q *block) listItems() error {
	for _, selected := range q.syntax.Fields.Fields {
		if selected.WildCard != nil {
			if err := q.listStar(selected.WildCard); err != nil {
				return err
			}
		} else if carrier, _ := dialect.Carried(selected.Expr); carrier != dialect.Top {
			q.items = append(q.items, item{name: q.itemName(selected), syntax: selected.Expr})
		}
	}
	q.values = make([]expr.Expr, len(q.items))
	return nil
}

// itemName is an item's alias, else the name of its column as that was defined, else its text.
func (q *block) itemName(selected *ast.SelectField) string {
	label := q.tree.Name(selected.AsName)
	column, ok := unparenthesized(selected.Expr).(*ast.ColumnNameExpr)
	if label.IsName() || !ok {
		return label.Text
	}
	ref := q.reference(column.Name)
	if f, _ := find(q.scope.fields, ref); f != nil { // An ambiguity is reported when the item is bound.
		return f.name
	}
	return ref.name.Text
}

func (q *block) listStar(star *ast.WildCardField) error {
	ref := reference{schema: q.tree.Name(star.Schema), table: q.tree.Name(star.Table)}
	before := len(q.items)
	for i := range q.scope.fields {
		if f := &q.scope.fields[i]; !f.unstarred && ref.inTable(f) {
			q.items = append(q.items, item{name: f.name, field: f, at: ref.table})
		}
	}
	switch {
	case len(q.items) > before:
		return q.spend(len(q.items) - before)
	case ref.table.Text != "":
		return (&scope{fields: q.scope.fields}).unknown(ref)
	default:
		return q.errorAt(q.syntax, schema.CodeSyntax, "* needs a FROM clause with columns")
	}
}

// item binds a select item, for the select list or for a clause that refers to it.
func (b *binder) item(selected item, s *scope) (expr.Expr, error) {
	if f := selected.field; f != nil {
		ref := reference{name: selected.at}
		ref.name.Text = f.name
		return s.use(f, ref, false)
	}
	plain := s.rules
	plain.aliases = nil
	defer s.under(plain)()
	return b.expression(selected.syntax, s)
}

func (q *block) bindItems() (err error) {
	q.scope.rules = rules{clause: "the select list", grouping: &q.grouping, windows: &q.windowing}
	for i, selected := range q.items {
		if q.values[i] != nil { // GROUP BY named it.
			continue
		}
		if q.values[i], err = q.item(selected, q.scope); err != nil {
			return err
		}
	}
	return nil
}

func (q *block) bindHaving() (err error) {
	if q.syntax.Having != nil {
		q.scope.rules = rules{clause: "HAVING", grouping: &q.grouping, aliases: q.items}
		q.having, err = q.condition(q.syntax.Having.Expr, q.scope)
	}
	return err
}

// planResult computes the select list, and applies DISTINCT, ORDER BY and LIMIT.
func (q *block) planResult() (_ relation, err error) {
	project := &logical.Project{Input: q.node}
	for i, value := range q.values {
		name := ""
		if i < len(q.items) {
			name = q.items[i].name
		}
		project.Items = append(project.Items, logical.Item{Column: q.columns.New(name, value.Type()), Value: value})
	}
	columns := project.Output()
	q.node = project
	if q.syntax.Distinct {
		q.node = &logical.Aggregate{Input: q.node, Keys: columns}
	}
	if len(q.order) > 0 {
		sort := &logical.Sort{Input: q.node}
		for _, key := range q.order {
			sort.Keys = append(sort.Keys, key.on(columns[key.position]))
		}
		q.node = sort
	}
	if err := q.planLimit(); err != nil {
		return relation{}, err
	}
	return relationOf(q.yield(q.node, asExpressions(columns[:len(q.items)]))), nil
}

func (q *block) planLimit() (err error) {
	limit := q.syntax.Limit
	if carrier, args := dialect.Carried(q.syntax.Fields.Fields[0].Expr); carrier == dialect.Top {
		if limit != nil {
			return q.errorAt(limit, schema.CodeSyntax, "a query with TOP cannot also have LIMIT, OFFSET or FETCH")
		}
		limit = &ast.Limit{Count: args[0]}
	}
	q.node, err = q.limit(q.node, limit)
	return err
}

func asExpressions(columns []*expr.Column) []expr.Expr {
	values := make([]expr.Expr, len(columns))
	for i, column := range columns {
		values[i] = column
	}
	return values
}
