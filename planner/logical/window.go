package logical

import "github.com/troupe-db/troupe/planner/expr"

// Window yields its input's columns and one more for each call. Calls with
// different PARTITION BY or ORDER BY clauses go in nodes stacked on each other.
type Window struct {
	Input       Node
	PartitionBy []*expr.Column
	OrderBy     []SortKey
	Calls       []WindowCall
}

// WindowCall defines a column as a window function or aggregate over a frame.
type WindowCall struct {
	Column *expr.Column
	Call   *expr.Aggregate
	Frame  Frame
}

// SeesPeers reports whether the call treats rows that tie in the window's order as one group.
func (c WindowCall) SeesPeers() bool {
	switch c.Call.Func {
	case expr.Rank, expr.DenseRank, expr.PercentRank, expr.CumeDist:
		return true
	case expr.RowNumber, expr.Ntile, expr.Lag, expr.Lead:
		return false
	default:
		return c.Frame.Unit != RowsFrame
	}
}

// Frame is the rows of its partition that a row's call sees. The zero Frame is
// the whole partition; SQL's default has End at CurrentRow.
type Frame struct {
	Unit       FrameUnit
	Start, End FrameBound
}

// FrameUnit is what a bound's offset counts.
type FrameUnit uint8

// The units of a frame.
const (
	RangeFrame FrameUnit = iota
	RowsFrame
	GroupsFrame
)

// FrameBound is one end of a frame.
type FrameBound struct {
	Kind BoundKind
	// Offset is set for Preceding and Following. In a frame of rows or groups it
	// is a BIGINT without columns. In a range it is the order key's value at the
	// bound, computed from the current row: "day - INTERVAL 3 DAY".
	Offset expr.Expr
}

// BoundKind is where a bound lies.
type BoundKind uint8

// The kinds of bound. Unbounded is the partition's first row for a start and
// its last for an end.
const (
	Unbounded BoundKind = iota
	Preceding
	CurrentRow
	Following
)
