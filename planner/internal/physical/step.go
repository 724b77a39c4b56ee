package physical

import (
	"slices"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/planner/logical"
	"github.com/troupe-db/troupe/schema"
)

// step is an operator, with what planning and explaining need to know of it.
type step struct {
	operator *messages.Operator
	inputs   []*step
	// columns is the layout of the step's rows.
	columns layout
	rows    float64
	spread  spread
	// describe is called only by EXPLAIN, so that planning formats nothing.
	describe func() string

	// sorted is set if each run yields its rows in the order that was wished for.
	sorted bool
	// table is set for a scan, which a join may turn into lookups.
	table *tableScan
	// indexes are those that a scan or a lookup reads.
	indexes []*schema.Index
	// items is set for a Project.
	items []logical.Item
	// source is set for a Receive.
	source *stage
}

// newStep completes a step's operator from the step's other fields.
func newStep(s step) *step {
	s.operator.EstimatedRows = s.rows
	s.operator.SameEverywhere = s.spread.kind == everywhere
	for _, input := range s.inputs {
		s.operator.Inputs = append(s.operator.Inputs, input.operator)
	}
	for _, column := range s.columns {
		s.operator.Types = append(s.operator.Types, messages.FromType(column.Typ))
	}
	return &s
}

// then puts an operator on top of a step, in the same place.
func (s *step) then(operator *messages.Operator, columns []*expr.Column, rows float64, describe func() string) *step {
	return newStep(step{operator: operator, inputs: []*step{s}, columns: columns, rows: rows, spread: s.spread, describe: describe})
}

// layout is the columns of a row, by position.
type layout []*expr.Column

func (l layout) position(id expr.ColumnID) int {
	position := slices.IndexFunc(l, func(column *expr.Column) bool { return column.ID == id })
	if position < 0 {
		panic("planner: an operator reads a column that its input lacks")
	}
	return position
}

func (l layout) positions(columns []*expr.Column) []uint32 {
	positions := make([]uint32, len(columns))
	for i, column := range columns {
		positions[i] = uint32(l.position(column.ID))
	}
	return positions
}

// encode gives an expression over these columns its wire form; nil stays nil.
func (l layout) encode(e expr.Expr) *messages.Expr { return expr.ToProto(e, l.position) }

func (l layout) encodeAll(expressions []expr.Expr) []*messages.Expr {
	encoded := make([]*messages.Expr, len(expressions))
	for i, e := range expressions {
		encoded[i] = l.encode(e)
	}
	return encoded
}

func (l layout) encodeRows(rows [][]expr.Expr) []*messages.Operator_Project {
	encoded := make([]*messages.Operator_Project, len(rows))
	for i, row := range rows {
		encoded[i] = &messages.Operator_Project{Expressions: l.encodeAll(row)}
	}
	return encoded
}

// encodeCondition is encode for a conjunction; nil if there are no conditions.
func (l layout) encodeCondition(conditions []expr.Expr) *messages.Expr {
	if len(conditions) == 0 {
		return nil
	}
	return l.encode(expr.And(conditions...))
}

func (l layout) encodeOrder(order []logical.SortKey) []*messages.Operator_SortKey {
	keys := make([]*messages.Operator_SortKey, len(order))
	for i, key := range order {
		keys[i] = &messages.Operator_SortKey{Column: uint32(l.position(key.Column.ID)), Descending: key.Descending, NullsLast: key.NullsLast}
	}
	return keys
}

// noColumns is the layout for constants.
var noColumns layout

// where returns a step that yields some columns of the rows that meet a condition.
func (s *step) where(condition expr.Expr, columns []*expr.Column, rows float64) *step {
	filter := &messages.Operator_Filter{Condition: s.columns.encode(condition), Emit: s.columns.positions(columns)}
	filtered := s.then(&messages.Operator{Kind: &messages.Operator_Filter_{Filter: filter}}, columns, rows,
		func() string { return "Filter " + condition.String() })
	filtered.sorted = s.sorted
	return filtered
}

// project returns a step that yields exactly some items.
func (s *step) project(items []logical.Item) *step {
	columns, values := make([]*expr.Column, len(items)), make([]expr.Expr, len(items))
	unchanged := len(items) == len(s.columns)
	for i, item := range items {
		columns[i], values[i] = item.Column, item.Value
		unchanged = unchanged && item.PassesOn() && s.columns[i].ID == item.Column.ID
	}
	if unchanged {
		return s
	}
	if picked, ok := s.pick(items); ok {
		return s.inputs[0].project(picked).at(s.spread)
	}
	project := &messages.Operator_Project{Expressions: s.columns.encodeAll(values)}
	projected := s.then(&messages.Operator{Kind: &messages.Operator_Project_{Project: project}}, columns, s.rows,
		func() string { return "Project " + list(items, describeItem) })
	projected.sorted, projected.items = s.sorted, items
	return projected
}

// pick restates items that only select from a Project as items over its input.
func (s *step) pick(items []logical.Item) ([]logical.Item, bool) {
	if s.items == nil {
		return nil, false
	}
	var picked []logical.Item
	var seen logical.ColumnSet
	for _, item := range items {
		if !item.PassesOn() || seen.Has(item.Column.ID) {
			return nil, false
		}
		seen.Add(item.Column)
		picked = append(picked, s.items[s.columns.position(item.Column.ID)])
	}
	return picked, true
}

// arrange returns a step that yields exactly some of its columns, in order.
func (s *step) arrange(columns []*expr.Column) *step { return s.project(logical.PassOn(columns)) }

// extend returns a step that also yields the columns that some items define.
func (s *step) extend(items []logical.Item) *step {
	defined := slices.DeleteFunc(slices.Clone(items), logical.Item.PassesOn)
	return s.project(append(logical.PassOn(s.columns), defined...))
}
