package physical

import (
	"slices"

	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/planner/formula"
	"github.com/troupe-db/troupe/planner/logical"
	"github.com/troupe-db/troupe/schema"
)

// maxPairings bounds the ways in which an index's lists are paired with a query's iterators over the same collections.
const maxPairings = 16

// nesting is what lies right above a scan: iterators over its rows' collections, and conditions
// on their elements. A row for which no elements pass the conditions may be left unread.
type nesting struct {
	iterators  []*logical.Unnest
	conditions []expr.Expr
}

// target is a run of an index's keys that a query's conditions may bound.
type target struct {
	index *schema.Index // nil for the primary key
	// selector is the start of all its keys: which of several expressions, or which key of a map.
	selector []expr.Expr
	// columns follow the selector. An indexed expression has a column that stands in for it.
	columns []*expr.Column
}

// matcher finds the targets of a scan. It goes by bound expressions, in which aliases play no part.
type matcher struct {
	table   *tableScan
	nesting nesting
	columns *logical.Columns
	// conditions are all that a row must pass.
	conditions []expr.Expr
	targets    []target
	standIns   []logical.Item
}

// targetsOf returns a scan's targets, and its conditions with stand-ins for the indexed expressions.
func (b *builder) targetsOf(t *tableScan, above nesting) ([]target, []expr.Expr) {
	m := &matcher{table: t, nesting: above, columns: b.columns, conditions: slices.Concat(t.conditions, above.conditions)}
	m.targets = []target{{columns: t.columnsOf(t.Table.Key)}}
	for _, index := range t.Indexes() {
		m.targets = append(m.targets, target{index: index, columns: t.columnsOf(fieldsOf(index))})
	}
	for _, index := range t.IndexesOf(schema.HashIndex, schema.RangeIndex) {
		if f, err := formula.Of(t.Table, index); err == nil {
			for _, columns := range m.pairings(f, t.columnsOf(fieldsOf(index))) {
				m.match(index, f, columns)
			}
		}
	}
	for i := 0; m.standIns != nil && i < len(m.conditions); i++ {
		m.conditions[i] = m.withStandIns(m.conditions[i])
	}
	return m.targets, m.conditions
}

// pairings extends an index's inputs by an iterator's element for each of its lists, in every way that fits.
func (m *matcher) pairings(f *formula.Formula, inputs []*expr.Column) [][]*expr.Column {
	pairings := [][]*expr.Column{inputs}
	for _, list := range f.Lists {
		var longer [][]*expr.Column
		for _, columns := range pairings {
			wanted := formula.Over(list, columns)
			for _, iterator := range m.nesting.iterators {
				if len(iterator.Lists) == 1 && expr.Equal(iterator.Lists[0], wanted) && len(longer) < maxPairings {
					longer = append(longer, append(slices.Clip(columns), iterator.Columns[0]))
				}
			}
		}
		pairings = longer
	}
	return pairings
}

func (m *matcher) match(index *schema.Index, f *formula.Formula, columns []*expr.Column) {
	for i, key := range f.Keys {
		var selector []expr.Expr
		if len(f.Keys) > 1 {
			selector = append(selector, expr.Constant(schema.IntValue(int64(i))))
		}
		wanted := formula.Over(key, columns)
		if slices.ContainsFunc(m.conditions, func(condition expr.Expr) bool {
			return expr.Contains(condition, func(e expr.Expr) bool { return expr.Equal(e, wanted) })
		}) {
			m.add(index, selector, wanted)
		}
	}
	if object := formula.Over(f.Map, columns); object != nil {
		m.matchMembers(index, object)
	}
}

// matchMembers adds a target for each key by which the conditions read a map.
func (m *matcher) matchMembers(index *schema.Index, object expr.Expr) {
	for _, condition := range m.conditions {
		expr.Walk(condition, func(e expr.Expr) bool {
			key, isKey := expr.AsCall(e, expr.OpKey)
			if !isKey {
				return true
			}
			member, ok := expr.AsCall(key.Args[0], expr.OpElementAt)
			if ok && expr.Equal(member.Args[0], object) && expr.IsConstant(member.Args[1]) && member.Args[1].Type().Kind == schema.Varchar {
				m.add(index, member.Args[1:], key)
			}
			return false
		})
	}
}

func (m *matcher) add(index *schema.Index, selector []expr.Expr, indexed expr.Expr) {
	column, ok := m.withStandIn(indexed).(*expr.Column)
	if !ok {
		item := m.columns.Define(index.Name, indexed)
		column, m.standIns = item.Column, append(m.standIns, item)
	}
	if !slices.ContainsFunc(m.targets, func(t target) bool { return t.index == index && t.columns[0] == column }) {
		m.targets = append(m.targets, target{index, selector, []*expr.Column{column}})
	}
}

func (m *matcher) withStandIn(e expr.Expr) expr.Expr {
	for _, item := range m.standIns {
		if expr.Equal(item.Value, e) {
			return item.Column
		}
	}
	return e
}

// withStandIns replaces the outermost expressions first, since one indexed expression may hold another.
func (m *matcher) withStandIns(e expr.Expr) expr.Expr {
	return expr.MapChildren(m.withStandIn(e), m.withStandIns)
}
