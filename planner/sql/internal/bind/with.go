package bind

import (
	"slices"
	"strings"

	"github.com/pingcap/tidb/pkg/parser/ast"

	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/planner/logical"
	"github.com/troupe-db/troupe/planner/sql/internal/names"
	"github.com/troupe-db/troupe/planner/sql/lex"
	"github.com/troupe-db/troupe/schema"
)

// cte is a common table expression, and a link in the chain of those in sight.
type cte struct {
	before    *cte
	name      lex.Token
	columns   []string
	query     ast.ResultSetNode
	recursive bool
	// binder and outer are the surroundings of the definition.
	binder *binder
	outer  *scope
	shared logical.CTE

	// self is set on the link by which a recursive CTE sees its own name.
	self *selfReference
}

// selfReference is what a recursive CTE's name means inside it.
type selfReference struct {
	recursion *logical.Recursion // Nil while the seed is bound.
	count     int
}

// with returns a binder that also sees the CTEs of a WITH clause, if there is one.
func (b *binder) with(clause *ast.WithClause, outer *scope) (*binder, error) {
	if clause == nil {
		return b, nil
	}
	outside := b.ctes
	for _, definition := range clause.CTEs {
		added := &cte{before: b.ctes, name: b.tree.Name(definition.Name), query: definition.Query.Query, binder: b, outer: outer}
		// H2 lets RECURSIVE be left out, which is safe where the name can mean nothing else.
		added.recursive = (clause.IsRecursive || !b.knows(added.name)) && b.tree.MentionsTable(added.query, added.name.Text)
		for _, column := range definition.ColNameList {
			added.columns = append(added.columns, b.tree.Name(column).Text)
		}
		if name := (names.Qualified{Name: added.name}); b.ctes.find(name) != outside.find(name) {
			return nil, added.name.Errorf(schema.CodeAlreadyExists, "WITH names %s twice", name)
		}
		b = b.seeing(added)
	}
	return b, nil
}

func (b *binder) knows(table lex.Token) bool {
	name := names.Qualified{Name: table}
	found, err := b.namespace.Lookup(name)
	return err != nil || found.Exists() || b.ctes.find(name) != nil
}

func (b *binder) seeing(innermost *cte) *binder {
	inner := *b
	inner.ctes = innermost
	return &inner
}

func (c *cte) find(name names.Qualified) *cte {
	for ; c != nil && name.Schema.Text == ""; c = c.before {
		if strings.EqualFold(c.name.Text, name.Name.Text) {
			return c
		}
	}
	return nil
}

func (c *cte) names() (all []string) {
	for ; c != nil; c = c.before {
		all = append(all, c.name.Text)
	}
	return all
}

// bind binds one reference to the CTE.
func (c *cte) bind(at lex.Token) (rows relation, err error) {
	switch {
	case c.self != nil:
		rows, err = c.workTable(at)
	case c.recursive:
		rows, err = c.recursion()
	default:
		rows, err = c.binder.query(c.query, c.outer)
	}
	if err != nil {
		return relation{}, err
	}
	if c.self == nil {
		c.shared.References++
		rows.node = &logical.Project{Input: rows.node, Items: logical.PassOn(rows.node.Output()), CTE: &c.shared}
	}
	rows.qualify("", c.name.Text)
	return rows, c.name.Blame(rows.rename(c.columns))
}

func (c *cte) workTable(at lex.Token) (relation, error) {
	if c.self.recursion == nil {
		return relation{}, at.Errorf(schema.CodeSyntax, "%s may refer to itself only after its last UNION", c.name.Text)
	}
	if c.self.count++; c.self.count > 1 {
		return relation{}, at.Unsupported("a second reference of a recursive CTE to itself")
	}
	work := &logical.WorkTable{ID: c.self.recursion.ID}
	for _, column := range c.self.recursion.Columns {
		work.Columns = append(work.Columns, c.binder.columns.Like(column))
	}
	return relationOf(work), nil
}

// recursion binds a CTE that mentions its own name, which an inner CTE may yet hide.
func (c *cte) recursion() (relation, error) {
	inside := *c
	inside.self = &selfReference{}
	b := c.binder.seeing(&inside)
	union, ok := c.query.(*ast.SetOprStmt)
	if !ok {
		return b.query(c.query, c.outer)
	}
	operands := union.SelectList.Selects
	last := len(operands) - 1
	kind, all := setOperator(operands[last])
	if last == 0 || kind != logical.Union {
		return b.query(c.query, c.outer)
	}
	inner, err := b.with(union.With, c.outer)
	if err != nil {
		return relation{}, err
	}
	seed, err := inner.setOperation(operands[:last], c.outer)
	if err != nil {
		return relation{}, err
	}
	step, err := inside.step(inner, seed, operands[last])
	switch {
	case err != nil:
		return relation{}, err
	case inside.self.count == 0:
		return b.query(c.query, c.outer)
	case union.OrderBy != nil || union.Limit != nil:
		return relation{}, c.name.Unsupported("ORDER BY or LIMIT inside a recursive CTE")
	}
	recursion := inside.self.recursion
	recursion.Distinct = !all
	if recursion.Seed, err = b.conform(seed.node, recursion.Columns); err != nil {
		return relation{}, c.name.Blame(err)
	}
	recursion.Step, err = b.conform(step.node, recursion.Columns)
	return relationOf(recursion), c.name.Blame(err)
}

// step binds the recursive operand. Its types depend on the CTE's and the CTE's
// on its, so it is bound again until they agree. They only ever widen, and have
// no size or scale to creep up, so that takes a few rounds at most.
func (c *cte) step(b *binder, seed relation, operand ast.Node) (relation, error) {
	columns := relationOf(seed.node)
	for {
		recursion := &logical.Recursion{}
		for i, f := range columns.fields {
			recursion.Columns = append(recursion.Columns, b.columns.New(seed.fields[i].name, schema.TypeOf(f.value.Type().Kind)))
		}
		recursion.ID = recursion.Columns[0].ID
		*c.self = selfReference{recursion: recursion}
		step, err := b.query(operand, c.outer)
		if err != nil || c.self.count == 0 {
			return step, err
		}
		wider, err := b.commonColumns([]relation{relationOf(recursion), step})
		if err != nil {
			return relation{}, b.blame(operand, err)
		}
		if slices.EqualFunc(wider, recursion.Columns, func(x, y *expr.Column) bool { return x.Typ.Kind == y.Typ.Kind }) {
			return step, nil
		}
		columns = relationOf(&logical.Values{Columns: wider})
	}
}
