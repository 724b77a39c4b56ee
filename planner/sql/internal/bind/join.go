package bind

import (
	"slices"
	"strings"

	"github.com/pingcap/tidb/pkg/parser/ast"

	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/planner/logical"
	"github.com/troupe-db/troupe/planner/sql/internal/dialect"
	"github.com/troupe-db/troupe/planner/sql/lex"
	"github.com/troupe-db/troupe/schema"
)

// from binds an item of a FROM clause.
func (b *binder) from(node ast.ResultSetNode, outer *scope) (relation, error) {
	join, isJoin := node.(*ast.Join)
	switch {
	case !isJoin:
		return b.tableSource(node.(*ast.TableSource), outer)
	case join.Right == nil:
		return b.from(join.Left, outer)
	default:
		return b.join(join, outer)
	}
}

func (b *binder) join(node *ast.Join, outer *scope) (relation, error) {
	left, err := b.from(node.Left, outer)
	if err != nil {
		return relation{}, err
	}
	join := &logical.Join{Kind: joinKind(node), Left: left.node}
	lateral, seenByRight := &scope{outer: outer, fields: left.fields, rules: rules{clause: "FROM"}}, outer
	if startsLateral(node.Right) {
		seenByRight = lateral
	}
	right, err := b.from(node.Right, seenByRight)
	if err != nil {
		return relation{}, err
	}
	join.Right, join.Lateral = right.node, lateral.references > 0
	if join.Lateral && join.Kind != logical.InnerJoin && join.Kind != logical.LeftJoin {
		return relation{}, b.tree.Start(node.Right).Unsupported("LATERAL in a right or full join")
	}
	if table := sharedTable(left, right); table != "" {
		return relation{}, b.errorAt(node.Right, schema.CodeAmbiguous, "%s is named twice in FROM; give one of them an alias", table)
	}
	joined := relation{join, append(left.fields, right.fields...)}
	return b.joinCondition(node, joined, len(left.fields), outer)
}

func joinKind(node *ast.Join) logical.JoinKind {
	switch {
	case node.StraightJoin:
		return logical.FullJoin
	case node.Tp == ast.LeftJoin:
		return logical.LeftJoin
	case node.Tp == ast.RightJoin:
		return logical.RightJoin
	default:
		return logical.InnerJoin
	}
}

func startsLateral(node ast.ResultSetNode) bool {
	if join, ok := node.(*ast.Join); ok {
		return startsLateral(join.Left)
	}
	return node.(*ast.TableSource).Lateral
}

// sharedTable returns a table name that both sides use, or "".
func sharedTable(left, right relation) string {
	for i, r := range right.fields {
		if r.table == "" || i > 0 && r.table == right.fields[i-1].table {
			continue
		}
		if slices.ContainsFunc(left.fields, func(l field) bool { return l.schema == r.schema && strings.EqualFold(l.table, r.table) }) {
			return r.table
		}
	}
	return ""
}

// joinCondition completes a join whose first fields, up to split, are those of its left side.
func (b *binder) joinCondition(node *ast.Join, joined relation, split int, outer *scope) (_ relation, err error) {
	join := joined.node.(*logical.Join)
	if node.On == nil {
		if len(node.Using) == 0 && join.Kind == logical.FullJoin {
			return relation{}, b.errorAt(node.Right, schema.CodeSyntax, "a full join needs ON or USING")
		}
		var shared []lex.Token
		for _, name := range node.Using {
			shared = append(shared, b.tree.Name(name.Name))
		}
		return using(joined, split, shared)
	}
	switch carrier, _ := dialect.Carried(node.On.Expr); carrier {
	case dialect.Cross:
		return joined, nil
	case dialect.Natural:
		return using(joined, split, sharedNames(joined.fields[:split], joined.fields[split:], b.tree.Start(node.Right)))
	default:
		join.On, err = b.condition(node.On.Expr, &scope{outer: outer, fields: joined.fields, rules: rules{clause: "ON"}})
		return joined, err
	}
}

// sharedNames lists the columns of a natural join, placed at a token.
func sharedNames(left, right []field, at lex.Token) (shared []lex.Token) {
	for _, l := range left {
		same := func(r field) bool { return !r.unstarred && !r.merged && strings.EqualFold(r.name, l.name) }
		if !l.unstarred && !l.merged && slices.ContainsFunc(right, same) {
			at.Text = l.name
			shared = append(shared, at)
		}
	}
	return shared
}

// using joins on equal values in the shared columns. Each pair becomes one field, and those come first.
func using(joined relation, split int, shared []lex.Token) (relation, error) {
	if len(shared) == 0 {
		return joined, nil
	}
	join := joined.node.(*logical.Join)
	var merged []field
	var equalities []expr.Expr
	for _, name := range shared {
		pair, err := collect([][]field{joined.fields[:split], joined.fields[split:]}, func(side []field) (expr.Expr, error) {
			return takeShared(side, name)
		})
		if err != nil {
			return relation{}, err
		}
		equal, err := expr.NewCall(expr.OpEqual, slices.Clone(pair)...)
		if err != nil {
			return relation{}, name.Blame(err)
		}
		value := pair[0]
		switch join.Kind {
		case logical.RightJoin:
			value = pair[1]
		case logical.FullJoin:
			if value, err = expr.NewCall(expr.OpCoalesce, pair...); err != nil {
				return relation{}, name.Blame(err)
			}
		}
		merged, equalities = append(merged, field{name: name.Text, value: value}), append(equalities, equal)
	}
	join.On = expr.And(equalities...)
	return relation{join, append(merged, joined.fields...)}, nil
}

// takeShared marks one side's column as merged, and returns its value.
func takeShared(side []field, name lex.Token) (expr.Expr, error) {
	f, err := find(side, reference{name: name})
	if err != nil {
		return nil, err
	}
	if f == nil {
		return nil, (&scope{fields: side}).unknown(reference{name: name})
	}
	f.merged = true
	return f.expression()
}
