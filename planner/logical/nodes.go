package logical

import (
	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/schema"
)

// Node is a relational operator.
type Node interface {
	// Output lists the columns of the node's rows. Callers must not change it.
	Output() []*expr.Column
}

// Scan reads a table. Columns[i] holds the table's column Fields[i].
type Scan struct {
	Table   *schema.Table
	Alias   string
	Columns []*expr.Column
	Fields  []schema.ColumnID
	// System marks a system view, whose rows the coordinator supplies.
	System bool
	// Hint, if not nil, limits the choice of index.
	Hint *IndexHint
}

// IndexHint is USE INDEX, FORCE INDEX or IGNORE INDEX.
type IndexHint struct {
	// Allowed are the only indexes that may be used; none means a full scan.
	Allowed []*schema.Index
	// Prefer takes an allowed index that fits even if a scan looks cheaper.
	Prefer bool
	// Soft lets a scan use the other indexes if none of those allowed fits.
	Soft bool
}

// Values is a list of rows whose expressions have the columns' types. One row
// of no columns is the input of a SELECT without FROM.
type Values struct {
	Columns []*expr.Column
	Rows    [][]expr.Expr
}

// Filter keeps the rows for which Condition is true.
type Filter struct {
	Input     Node
	Condition expr.Expr
}

// Project yields exactly its items. A column may be passed on more than once.
type Project struct {
	Input Node
	Items []Item
	// CTE is set on the Project that tops each reference to a CTE.
	CTE *CTE
}

// CTE ties together the references to a common table expression, which must all
// see the same rows.
type CTE struct{ References int }

// Item is one column of a Project. It either defines a new column or passes an
// input column on, in which case Value is Column itself.
type Item struct {
	Column *expr.Column
	Value  expr.Expr
}

// JoinKind is what a Join yields.
type JoinKind uint8

// Front ends make the first four kinds; the rest stand for subqueries.
const (
	InnerJoin JoinKind = iota
	LeftJoin
	RightJoin
	FullJoin
	// SemiJoin yields the left rows that have a match.
	SemiJoin
	// AntiJoin yields the left rows that have none.
	AntiJoin
	// MarkJoin yields the left rows, and in Mark whether each has a match.
	MarkJoin
)

// Join pairs the rows for which On is true; a nil On is a cross join.
type Join struct {
	Kind        JoinKind
	Left, Right Node
	On          expr.Expr
	// Lateral lets Right refer to the columns of Left, in an inner or left join.
	Lateral bool
	Mark    *expr.Column
}

// Aggregate yields one row for each group: Keys, Calls, then SetNumber if there
// is one. With no keys and no sets it yields one row even for no input. With no
// calls it is DISTINCT.
type Aggregate struct {
	Input Node
	// Keys are columns of the input, which keep their ids in the output.
	Keys  []*expr.Column
	Calls []AggregateCall
	// Sets, for ROLLUP and its kin, groups once by each list of positions in
	// Keys; the other keys are NULL in that set's rows. Since the keys' values
	// then change, give each key a fresh column in a Project below.
	Sets [][]int
	// SetNumber is a BIGINT, the position in Sets of a row's set. It is required
	// with Sets, and GROUPING(x) is a CASE over it.
	SetNumber *expr.Column
}

// AggregateCall defines a column as an aggregate over a group.
type AggregateCall struct {
	Column *expr.Column
	Call   *expr.Aggregate
}

// Sort orders its input.
type Sort struct {
	Input Node
	Keys  []SortKey
}

// SortKey is one column of an order. NullsLast holds whatever the direction, so
// by default it equals Descending.
type SortKey struct {
	Column     *expr.Column
	Descending bool
	NullsLast  bool
}

// Limit skips Offset rows and keeps the next Count. Each is nil or a BIGINT
// expression without columns.
type Limit struct {
	Input         Node
	Count, Offset expr.Expr
}

// SetKind is the operator of a SetOperation.
type SetKind uint8

// The set operators.
const (
	Union SetKind = iota
	Intersect
	Except
)

// SetOperation combines two or more inputs from left to right. Each input's
// Output matches Columns, which are fresh, in number and types.
type SetOperation struct {
	Kind    SetKind
	All     bool
	Inputs  []Node
	Columns []*expr.Column
}

// Recursion is a recursive CTE: Seed, then Step over the rows of the round
// before, until a round yields none. Both match Columns as in a SetOperation.
type Recursion struct {
	Seed, Step Node
	Columns    []*expr.Column
	// Distinct is UNION rather than UNION ALL.
	Distinct bool
	// ID ties the node to its WorkTable: take the id of its first column.
	ID expr.ColumnID
}

// WorkTable is the reference to a recursive CTE within its own Step. Its fresh
// columns match those of the Recursion with the same ID.
type WorkTable struct {
	ID      expr.ColumnID
	Columns []*expr.Column
}

// Unnest yields each input row once for each element of its lists, which
// advance side by side. Columns[i] holds the elements of Lists[i], cast to its
// type. TABLE(id INT = ?) is an Unnest over OneRow.
type Unnest struct {
	Input   Node
	Lists   []expr.Expr
	Columns []*expr.Column
}

// Expand yields each input row once for each list in Rows, as fresh Columns.
// The rules make it out of grouping sets and DISTINCT aggregates.
type Expand struct {
	Input   Node
	Columns []*expr.Column
	Rows    [][]expr.Expr
}

// Shared reads the rows of a tree that is evaluated once for all its readers.
// The rules make it where a copy of the tree could yield different rows.
type Shared struct {
	Source  *Query
	Columns []*expr.Column
}

// OneRow returns a relation of one row and no columns.
func OneRow() *Values {
	return &Values{Rows: [][]expr.Expr{{}}}
}
