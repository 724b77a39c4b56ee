package physical

import (
	"slices"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/planner/logical"
	"github.com/troupe-db/troupe/schema"
)

// lookup is a way to find the matches of a left row in the right side's table.
type lookup struct {
	path path
	// values make up the key or the index prefix, out of the left row and constants.
	values []logical.Item
	// used are the equalities that the lookup itself enforces.
	used []int
	// found is how many rows it finds for one left row.
	found float64
}

// lookupMethods lists the joins that look rows up in a table instead of scanning it.
func (j *joining) lookupMethods() []method {
	methods := j.lookupsInRight()
	switch {
	case j.options.KeepJoinSides:
	case j.kind == logical.InnerJoin:
		methods = append(methods, j.mirrored().lookupsInRight()...)
	case j.kind == logical.SemiJoin && len(j.rest) == 0 && len(j.equalities) > 0 && j.left.table != nil:
		methods = append(methods, j.semiAsInner()...)
	}
	return methods
}

// semiAsInner drives a semi join from its right side. Once that is free of
// repeats, no left row can match twice, and the join is an inner one.
func (j *joining) semiAsInner() []method {
	inner := j.mirrored()
	inner.kind, inner.equalities = logical.InnerJoin, nil
	keys := j.right.keyColumns()
	for i, key := range keys {
		if j.nullsMatch[i] {
			return nil
		}
		inner.equalities = append(inner.equalities, logical.Equate(j.left.keys[i].Value, key))
	}
	inner.left.keys, keys = logical.PassOn(keys), logical.Unique(keys)
	rows := j.together(j.right.extend(j.right.keys), keys)
	inner.left.step = rows.group(keys, nil, j.estimator.Groups(keys, rows.rows), false)
	cost := j.right.scanCost() + rows.rows*buildCost
	if !j.right.spread.keepsTogether(keys) {
		cost += j.right.costOf(move{kind: gather})
	}
	return surcharged(inner.lookupsInRight(), cost)
}

func (j *joining) lookupsInRight() []method {
	table := j.right.table
	if table == nil || table.System || j.kind == logical.FullJoin {
		return nil
	}
	var methods []method
	lookups := j.lookups(table)
	for _, p := range j.placements() {
		if p.right.kind != stay {
			continue
		}
		seeks := j.left.rows
		if place, _ := j.left.after(p.left); place.kind == everywhere {
			seeks *= j.runs(p.result)
		}
		for _, l := range lookups {
			cost := seeks*l.path.cost + j.left.rows*l.found*fetchCost
			if l.path.index != nil && table.Hint != nil && table.Hint.Prefer {
				cost = 0
			}
			methods = append(methods, method{p.cost + j.left.scanCost() + cost, func() *step { return j.lookUp(p, l) }})
		}
	}
	return methods
}

// lookups lists the primary key and the indexes that the join's equalities fit.
func (j *joining) lookups(table *tableScan) []lookup {
	var lookups []lookup
	if l := j.bind(table, table.Table.Key); len(l.used) > 0 && len(l.values) == len(table.Table.Key) {
		l.path, l.found = path{access: messages.Operator_Scan_ACCESS_KEY, cost: keySeekCost}, 1
		lookups = append(lookups, l)
	}
	for _, index := range table.Indexes() {
		if l := j.bind(table, fieldsOf(index)); len(l.used) > 0 {
			l.path = path{access: messages.Operator_Scan_ACCESS_INDEX, index: index, cost: indexSeekCost}
			lookups = append(lookups, l)
		}
	}
	return lookups
}

// bind finds values for as many leading fields as it can.
func (j *joining) bind(table *tableScan, fields []schema.ColumnID) lookup {
	l := lookup{found: table.rows}
	for _, column := range table.columnsOf(fields) {
		if column == nil {
			break
		}
		key := slices.IndexFunc(j.right.holders, logical.SetOf(column).Meets)
		if key >= 0 && !j.nullsMatch[key] && logical.Interchangeable(j.left.keys[key].Column.Typ, column.Typ) {
			l.values, l.used = append(l.values, j.left.keys[key]), append(l.used, key)
		} else if constant := table.constantOf(column); constant != nil {
			l.values = append(l.values, j.columns.Define(constant.String(), constant))
		} else {
			break
		}
		l.found *= j.estimator.ColumnSelectivity([]logical.Comparison{{Column: column, Op: expr.OpEqual, Values: []expr.Expr{column}}})
	}
	return l
}

// constantOf returns the constant that the table's conditions equate with a column, or nil.
func (t *tableScan) constantOf(column *expr.Column) expr.Expr {
	for _, condition := range t.conditions {
		if c, ok := logical.ComparisonOf(condition); ok && c.Op == expr.OpEqual && c.Column.ID == column.ID {
			return c.Values[0]
		}
	}
	return nil
}

func (j *joining) lookUp(p placement, l lookup) *step {
	input := j.perform(j.left, p.left, logical.SetOf(j.left.columns...))
	keys, present := make([]*expr.Column, len(l.values)), logical.SetOf(input.columns...)
	for i, value := range l.values {
		keys[i] = value.Column
	}
	input = input.extend(slices.DeleteFunc(slices.Clone(l.values), func(value logical.Item) bool { return present.Has(value.Column.ID) }))

	var enforced, rest []expr.Expr
	for i, equality := range j.equalities {
		if slices.Contains(l.used, i) {
			enforced = append(enforced, equality)
		} else {
			rest = append(rest, equality)
		}
	}
	rest = append(rest, j.rest...)
	table := j.right.table
	fetched := j.needed.Union(logical.UsedBy(rest...)).Select(table.Columns)
	both, columns := j.layouts(input.columns, fetched)
	join := &messages.Operator_LookupJoin{
		Kind: joinKind(j.kind, false), Scan: table.encode(l.path, fetched), Keys: input.columns.positions(keys),
		Condition: both.encodeCondition(rest), Emit: both.positions(columns),
	}
	return newStep(step{
		operator: &messages.Operator{Kind: &messages.Operator_LookupJoin_{LookupJoin: join}},
		inputs:   []*step{input}, columns: columns, rows: j.rows, spread: p.result, indexes: l.path.indexes(),
		describe: func() string {
			return "Lookup " + describeJoin(join.Kind, append(slices.Clip(enforced), rest...)) + " in " + describeScan(table, l.path)
		},
	})
}
