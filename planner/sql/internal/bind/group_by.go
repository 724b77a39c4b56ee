package bind

import (
	"slices"

	"github.com/pingcap/tidb/pkg/parser/ast"

	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/planner/logical"
	"github.com/troupe-db/troupe/planner/sql/internal/dialect"
	"github.com/troupe-db/troupe/schema"
)

// keySets is a list of grouping sets, each a list of positions in the keys.
type keySets [][]int

func (q *block) bindGroupBy() error {
	g := &q.grouping
	g.input, g.mentions = map[expr.ColumnID]bool{}, map[expr.ColumnID]reference{}
	for _, column := range q.node.Output() {
		g.input[column.ID] = true
	}
	if q.syntax.GroupBy == nil {
		return nil
	}
	q.scope.rules = rules{clause: "GROUP BY", aliases: q.items}
	var elements []ast.ExprNode
	for _, by := range q.syntax.GroupBy.Items {
		elements = append(elements, by.Expr)
	}
	combine := q.product
	if q.syntax.GroupBy.Rollup {
		combine = q.rollup
	}
	sets, err := combine(elements)
	if err != nil {
		return q.blame(q.syntax.GroupBy, err)
	}
	if len(sets) > 1 {
		g.sets, g.setNumber = sets, q.columns.New("grouping set", schema.TypeOf(schema.BigInt))
	}
	for i, key := range g.keys {
		column, plain := key.Value.(*expr.Column)
		if !plain || !g.input[column.ID] || g.sets != nil {
			column = q.columns.New("", key.Value.Type())
		}
		g.keys[i].Column = column
	}
	for i, value := range q.values {
		if value != nil {
			q.values[i] = g.keys[g.keyOf(value)].Column
		}
	}
	return nil
}

// element binds one element of GROUP BY or GROUPING SETS.
func (q *block) element(syntax ast.ExprNode) (keySets, error) {
	if carrier, args := dialect.Carried(syntax); carrier == dialect.GroupingSets {
		listed, err := collect(args, q.element)
		return slices.Concat(listed...), err
	}
	if call := q.tree.Call(syntax); call != nil && isPlain(call) {
		switch call.Name.Key {
		case "ROLLUP":
			return q.rollup(call.Args)
		case "CUBE":
			return q.cube(call.Args)
		}
	}
	set, err := q.keySet(syntax)
	return keySets{set}, err
}

// product groups by one set from each element, in every combination.
func (q *block) product(elements []ast.ExprNode) (keySets, error) {
	factors, err := collect(elements, q.element)
	if err != nil {
		return nil, err
	}
	return multiply(factors)
}

func (q *block) rollup(elements []ast.ExprNode) (keySets, error) {
	parts, err := collect(elements, q.keySet)
	if err != nil {
		return nil, err
	}
	if len(parts) >= schema.MaxGroupingSets {
		return nil, tooManySets()
	}
	var sets keySets
	for length := len(parts); length >= 0; length-- {
		sets = append(sets, union(parts[:length]...))
	}
	return sets, nil
}

func (q *block) cube(elements []ast.ExprNode) (keySets, error) {
	factors, err := collect(elements, func(element ast.ExprNode) (keySets, error) {
		set, err := q.keySet(element)
		return keySets{set, nil}, err
	})
	if err != nil {
		return nil, err
	}
	return multiply(factors)
}

func multiply(factors []keySets) (keySets, error) {
	product := keySets{nil}
	for _, factor := range factors {
		if len(product)*len(factor) > schema.MaxGroupingSets {
			return nil, tooManySets()
		}
		var next keySets
		for _, left := range product {
			for _, right := range factor {
				next = append(next, union(left, right))
			}
		}
		product = next
	}
	return product, nil
}

func tooManySets() error {
	return schema.Errorf(schema.CodeLimit, "the limit on grouping sets is %d", schema.MaxGroupingSets)
}

func union(sets ...[]int) []int {
	all := slices.Concat(sets...)
	slices.Sort(all)
	return slices.Compact(all)
}

// keySet binds one key, or any number of them in parentheses.
func (q *block) keySet(syntax ast.ExprNode) ([]int, error) {
	if carrier, _ := dialect.Carried(syntax); carrier == dialect.Empty {
		return nil, nil
	}
	return collect(rowItems(syntax), q.key)
}

// key binds a key and returns its position among the keys.
func (q *block) key(syntax ast.ExprNode) (int, error) {
	value, err := q.keyValue(unparenthesized(syntax))
	if err != nil {
		return 0, err
	}
	g := &q.grouping
	if position := g.keyOf(value); position >= 0 {
		return position, nil
	}
	if len(g.keys) == schema.MaxClauseItems {
		return 0, schema.Errorf(schema.CodeLimit, "the limit on the keys of GROUP BY is %d", schema.MaxClauseItems)
	}
	g.keys = append(g.keys, logical.Item{Value: value})
	return len(g.keys) - 1, nil
}

// keyValue binds an expression, or the select item with that position or, failing a column, that name.
// Such an item is bound only here, so that it is its key even if it holds a subquery or RAND.
func (q *block) keyValue(syntax ast.ExprNode) (_ expr.Expr, err error) {
	position, err := q.ordinal(syntax)
	if name, ok := q.bareName(syntax); ok {
		var column *field
		if column, err = find(q.scope.fields, reference{name: name}); column == nil {
			position = slices.IndexFunc(q.items, func(i item) bool { return i.isNamed(name) })
		}
	}
	switch {
	case err != nil:
		return nil, err
	case position < 0:
		return q.expression(syntax, q.scope)
	case q.values[position] == nil:
		q.values[position], err = q.item(q.items[position], q.scope)
	}
	return q.values[position], err
}

// groupingBits binds GROUPING(key, ...): a bit for each key, set in the rows that do not group by it.
func (b *binder) groupingBits(call *dialect.Call, s *scope) (expr.Expr, error) {
	const mostBits = 63
	g := s.grouping
	if g == nil || len(call.Args) == 0 || len(call.Args) > mostBits {
		return nil, schema.Errorf(schema.CodeGrouping, "GROUPING takes 1 to %d keys of GROUP BY, in the select list, HAVING or ORDER BY", mostBits)
	}
	keys, err := collect(call.Args, func(arg ast.ExprNode) (int, error) {
		value, err := b.expression(arg, s)
		if err == nil && g.keyOf(value) < 0 {
			err = b.errorAt(arg, schema.CodeGrouping, "an argument of GROUPING must be a key of GROUP BY")
		}
		if err != nil {
			return 0, err
		}
		return g.keyOf(value), nil
	})
	if err != nil || g.sets == nil {
		return integer(0), err
	}
	var branches []expr.Expr
	for number, set := range g.sets {
		bits := int64(0)
		for _, key := range keys {
			if bits *= 2; !slices.Contains(set, key) {
				bits++
			}
		}
		isSet, err := expr.NewCall(expr.OpEqual, g.setNumber, integer(int64(number)))
		if err != nil {
			return nil, err
		}
		branches = append(branches, isSet, integer(bits))
	}
	if err := b.spend(len(branches)); err != nil {
		return nil, err
	}
	return expr.NewCall(expr.OpCase, append(branches, integer(0))...)
}
