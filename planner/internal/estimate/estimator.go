package estimate

import (
	"math"

	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/planner/logical"
	"github.com/troupe-db/troupe/schema"
)

// Table is what is known of a table's rows in the whole cluster.
type Table struct {
	Rows float64
	// Columns may lack any column.
	Columns map[schema.ColumnID]Column
}

// Column is what is known of a column's values. Zero and NULL mean unknown.
type Column struct {
	// Distinct counts the different values, and Nulls the rows without one.
	Distinct, Nulls float64
	Min, Max        schema.Value
}

// Guesses for what statistics do not tell.
const (
	unknownRows   = 1000
	listLength    = 10
	recursionRuns = 10
	// maxRows keeps the product of many cross joins finite.
	maxRows = 1e30
)

// Estimator estimates the trees of one query. It remembers its answers, so a
// tree must not change in meaning once it has been asked about.
type Estimator struct {
	statistics func(*schema.Table) Table
	parameters []schema.Value
	rows       map[logical.Node]float64
	profiles   map[expr.ColumnID]profile
	// narrowed has comparisons count only the values that filters have left.
	narrowed bool
}

// profile describes a column of a query.
type profile struct {
	Column
	// kept is the share of the distinct values that filters have left.
	kept float64
	// source is the scan of the column, sourceRows the rows of its table, and
	// keptRows those that filters have left.
	source               *logical.Scan
	sourceRows, keptRows float64
}

// New returns an estimator. Statistics and parameters may both be nil.
func New(statistics func(*schema.Table) Table, parameters []schema.Value) *Estimator {
	return &Estimator{
		statistics: statistics,
		parameters: parameters,
		rows:       map[logical.Node]float64{},
		profiles:   map[expr.ColumnID]profile{},
	}
}

// Rows is how many rows a tree yields; at least one.
func (e *Estimator) Rows(n logical.Node) float64 {
	if _, known := e.rows[n]; !known {
		for _, input := range logical.Inputs(n) {
			e.Rows(*input)
		}
		e.Record(n, e.derive(n))
	}
	return e.rows[n]
}

// Record sets the estimate of a node whose inputs have theirs.
func (e *Estimator) Record(n logical.Node, rows float64) { e.rows[n] = Clamp(rows) }

// Clamp keeps a number of rows between one and a bound that sums do not overflow.
func Clamp(rows float64) float64 { return min(max(rows, 1), maxRows) }

func (e *Estimator) derive(node logical.Node) float64 {
	switch n := node.(type) {
	case *logical.Scan:
		return e.scan(n)
	case *logical.Values:
		e.stack(n.Columns, n.Rows, 1)
		return float64(len(n.Rows))
	case *logical.SetOperation:
		return e.union(n.Columns, n.Inputs...)
	case *logical.Filter:
		conditions := expr.Conjuncts(n.Condition)
		rows := Clamp(e.rows[n.Input] * e.Selectivity(conditions))
		e.narrow(conditions, n.Output(), rows)
		return rows
	case *logical.Join:
		return e.join(n)
	case *logical.Aggregate:
		return e.aggregate(n)
	case *logical.Limit:
		return min(e.rows[n.Input], e.Count(n.Count, e.rows[n.Input]))
	case *logical.Project:
		e.project(n)
		return e.rows[n.Input]
	case *logical.Expand:
		e.stack(n.Columns, n.Rows, e.rows[n.Input])
		return e.rows[n.Input] * float64(len(n.Rows))
	case *logical.Unnest:
		return e.rows[n.Input] * listLength
	case *logical.Recursion:
		return e.rows[n.Seed] + e.rows[n.Step]*recursionRuns
	case *logical.WorkTable:
		return listLength
	case *logical.Shared:
		return e.union(n.Columns, n.Source.Root)
	default:
		return e.rows[*logical.Inputs(n)[0]]
	}
}

func (e *Estimator) scan(n *logical.Scan) float64 {
	table := Table{Rows: unknownRows}
	if e.statistics != nil && !n.System {
		table = e.statistics(n.Table)
	}
	rows := Clamp(table.Rows)
	for i, column := range n.Columns {
		known := table.Columns[n.Fields[i]]
		if n.Covers(n.Table.Key, logical.SetOf(column)) {
			known.Distinct = rows
		} else if known.Distinct == 0 {
			known.Distinct = math.Pow(rows, 2.0/3)
		}
		known.Distinct = min(Clamp(known.Distinct), rows)
		e.profiles[column.ID] = profile{Column: known, kept: 1, source: n, sourceRows: rows, keptRows: rows}
	}
	return rows
}

// aggregate counts the groups of each of an Expand's copies apart, since no two share one.
func (e *Estimator) aggregate(n *logical.Aggregate) (groups float64) {
	expand, ok := n.Input.(*logical.Expand)
	if !ok {
		return e.Groups(n.Keys, e.rows[n.Input])
	}
	keys := logical.SetOf(n.Keys...)
	for _, values := range expand.Rows {
		var read []*expr.Column
		for i, column := range expand.Columns {
			if keys.Has(column.ID) {
				read = append(read, expr.Columns(values[i])...)
			}
		}
		groups += e.Groups(logical.Unique(read), e.rows[expand.Input])
	}
	return groups
}

func (e *Estimator) project(n *logical.Project) {
	for _, item := range n.Items {
		if !item.PassesOn() {
			e.describe(item.Column, e.Distinct(item.Value, e.rows[n.Input]))
		}
	}
}

// stack describes columns that take, for each of some input rows, the values of each list.
func (e *Estimator) stack(columns []*expr.Column, lists [][]expr.Expr, rows float64) {
	for i, column := range columns {
		distinct := 0.0
		for k, list := range lists {
			if k == 0 || !expr.Equal(list[i], lists[k-1][i]) {
				distinct += e.Distinct(list[i], rows)
			}
		}
		e.describe(column, distinct)
	}
}

func (e *Estimator) union(columns []*expr.Column, inputs ...logical.Node) (rows float64) {
	distinct := make([]float64, len(columns))
	for _, input := range inputs {
		rows += e.Rows(input)
		for i, column := range input.Output() {
			distinct[i] += e.Distinct(column, e.rows[input])
		}
	}
	for i, column := range columns {
		e.describe(column, distinct[i])
	}
	return rows
}

func (e *Estimator) describe(computed *expr.Column, distinct float64) {
	e.profiles[computed.ID] = profile{Column: Column{Distinct: Clamp(distinct)}, kept: 1}
}

// Distinct is how many values an expression takes over some number of rows.
func (e *Estimator) Distinct(value expr.Expr, rows float64) float64 {
	distinct := 1.0
	switch value := value.(type) {
	case *expr.Column:
		if p, known := e.profiles[value.ID]; known {
			distinct = max(distinct, p.Distinct*p.kept)
		} else {
			distinct = rows
		}
	case *expr.Call:
		for _, arg := range value.Args {
			distinct = max(distinct, e.Distinct(arg, rows))
		}
		distinct = min(distinct, mostValues(value))
	}
	return min(distinct, Clamp(rows))
}

// mostValues is about how many values a call can give, however many its arguments have.
func mostValues(call *expr.Call) float64 {
	const truthValues, partsOfTime = 2, 30
	switch {
	case call.Typ.Kind == schema.Boolean:
		return truthValues
	case call.Op == expr.OpExtract && call.Typ.Kind.IsInteger():
		return partsOfTime
	default:
		return maxRows
	}
}

// Groups is how many combinations of values some columns take over some number of rows.
func (e *Estimator) Groups(keys []*expr.Column, rows float64) float64 {
	groups := 1.0
	perTable := map[*logical.Scan]float64{}
	for _, key := range keys {
		distinct := e.Distinct(key, rows)
		// Columns of one table combine in no more ways than it has rows.
		if p := e.profiles[key.ID]; p.source != nil {
			before := max(perTable[p.source], 1)
			perTable[p.source] = min(before*distinct, p.keptRows)
			distinct = perTable[p.source] / before
		}
		groups = min(groups*distinct, rows)
	}
	return groups
}

// Count is the value of a LIMIT or OFFSET, or a fallback if it is absent, negative or unknown.
func (e *Estimator) Count(count expr.Expr, fallback float64) float64 {
	if count == nil {
		return fallback
	}
	if value := e.valueOf(count); value.Kind().IsNumeric() && value.Float() >= 0 {
		return value.Float()
	}
	return fallback
}

// valueOf is the value of a constant with the parameters at hand, or NULL if unknown.
func (e *Estimator) valueOf(constant expr.Expr) schema.Value {
	known := true
	expr.Walk(constant, func(part expr.Expr) bool {
		parameter, ok := part.(*expr.Parameter)
		known = known && (!ok || parameter.Index < len(e.parameters))
		return known
	})
	if !known {
		return schema.Value{}
	}
	value, err := expr.Evaluate(constant, &expr.Env{Parameters: e.parameters})
	if err != nil {
		return schema.Value{}
	}
	return value
}

// Width is the size of a row of some columns, where that of four numbers or one string is 1.
func Width(columns []*expr.Column) float64 {
	const overhead, perNumber, perString = 0.5, 0.125, 0.5
	width := overhead
	for _, column := range columns {
		if column.Typ.Kind.IsBytes() {
			width += perString
		} else {
			width += perNumber
		}
	}
	return width
}
