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

// windowing collects a block's window calls.
type windowing struct{ calls []*windowCall }

// windowCall is a call whose partitions and order are still expressions.
type windowCall struct {
	logical.WindowCall
	partition []expr.Expr
	order     []sortKey
}

func (b *binder) windowCall(call *dialect.Call, s *scope) (expr.Expr, error) {
	windows := s.windows
	switch {
	case windows == nil:
		return nil, schema.Errorf(schema.CodeGrouping, "a window function cannot stand in %s", s.clause)
	case len(call.OrderBy) > 0:
		return nil, call.Name.Unsupported("ORDER BY among the arguments of a window function")
	case call.Distinct && !expr.IsAggregate(call.Name.Text):
		return nil, call.Name.Unsupported("DISTINCT in a window function that is no aggregate")
	}
	defer s.under(rules{clause: "a window function", grouping: s.grouping})()
	function, err := b.aggregateOf(call, s)
	if err != nil {
		return nil, err
	}
	bound, err := b.window(call.Over, s)
	if err != nil {
		return nil, err
	}
	bound.Call, bound.Column = function, b.columns.New(call.Name.Text, function.Typ)
	if i := slices.IndexFunc(windows.calls, bound.equals); i >= 0 {
		return windows.calls[i].Column, nil
	}
	windows.calls = append(windows.calls, bound)
	return bound.Column, checkCalls(len(windows.calls))
}

func (c *windowCall) equals(other *windowCall) bool {
	sameBound := func(x, y logical.FrameBound) bool { return x.Kind == y.Kind && expr.Equal(x.Offset, y.Offset) }
	return c.Call.Equal(other.Call) && c.sharesWindow(other) &&
		c.Frame.Unit == other.Frame.Unit && sameBound(c.Frame.Start, other.Frame.Start) && sameBound(c.Frame.End, other.Frame.End)
}

func (c *windowCall) sharesWindow(other *windowCall) bool {
	return slices.EqualFunc(c.partition, other.partition, expr.Equal) &&
		slices.EqualFunc(c.order, other.order, func(x, y sortKey) bool {
			return x.descending == y.descending && x.nullsLast == y.nullsLast && expr.Equal(x.value, y.value)
		})
}

func (b *binder) window(over *ast.WindowSpec, s *scope) (*windowCall, error) {
	base := over.Ref
	if over.OnlyAlias {
		base = over.Name
	}
	spec, err := b.inherit(*over, b.tree.Name(base), s.windowSpecs)
	if err != nil {
		return nil, err
	}
	bound := &windowCall{}
	if spec.PartitionBy != nil {
		bound.partition, err = collect(spec.PartitionBy.Items, func(by *ast.ByItem) (expr.Expr, error) { return b.expression(by.Expr, s) })
	}
	if spec.OrderBy != nil && err == nil {
		bound.order, err = b.sortKeys(spec.OrderBy.Items, s)
	}
	if err == nil {
		bound.Frame, err = b.frame(spec.Frame, bound.order)
	}
	return bound, err
}

// inherit completes a window with the clauses of the one that it names, which must be defined before it.
func (b *binder) inherit(spec ast.WindowSpec, name lex.Token, defined []ast.WindowSpec) (ast.WindowSpec, error) {
	if name.Text == "" {
		return spec, nil
	}
	i := slices.IndexFunc(defined, func(d ast.WindowSpec) bool { return strings.EqualFold(b.tree.Name(d.Name).Text, name.Text) })
	if i < 0 {
		return spec, name.Errorf(schema.CodeSyntax, "there is no window %s", name.Text)
	}
	base, err := b.inherit(defined[i], b.tree.Name(defined[i].Ref), defined[:i])
	if spec.PartitionBy != nil || spec.OrderBy != nil && base.OrderBy != nil || spec.Frame != nil && base.Frame != nil {
		return spec, name.Errorf(schema.CodeSyntax, "a window may add only an order or a frame that %s lacks", name.Text)
	}
	if spec.OrderBy != nil {
		base.OrderBy = spec.OrderBy
	}
	if spec.Frame != nil {
		base.Frame = spec.Frame
	}
	return base, err
}

var frameUnits = map[ast.FrameType]logical.FrameUnit{
	ast.Rows: logical.RowsFrame, ast.Ranges: logical.RangeFrame, ast.Groups: logical.GroupsFrame,
}

func (b *binder) frame(syntax *ast.FrameClause, order []sortKey) (frame logical.Frame, err error) {
	if syntax == nil {
		if len(order) > 0 {
			frame.End.Kind = logical.CurrentRow
		}
		return frame, nil
	}
	start, end := &syntax.Extent.Start, &syntax.Extent.End
	if start.UnBounded && start.Type == ast.Following || end.UnBounded && end.Type == ast.Preceding || boundKind(start) > boundKind(end) {
		return frame, schema.Errorf(schema.CodeSyntax, "the frame ends before it starts")
	}
	frame.Unit = frameUnits[syntax.Type]
	if frame.Start, err = b.frameBound(start, frame.Unit, order); err == nil {
		frame.End, err = b.frameBound(end, frame.Unit, order)
	}
	return frame, err
}

func boundKind(bound *ast.FrameBound) logical.BoundKind {
	switch bound.Type {
	case ast.Preceding:
		return logical.Preceding
	case ast.Following:
		return logical.Following
	default:
		return logical.CurrentRow
	}
}

func (b *binder) frameBound(syntax *ast.FrameBound, unit logical.FrameUnit, order []sortKey) (bound logical.FrameBound, err error) {
	if syntax.UnBounded {
		return logical.FrameBound{Kind: logical.Unbounded}, nil
	}
	if bound.Kind = boundKind(syntax); bound.Kind == logical.CurrentRow {
		return bound, nil
	}
	offset := unparenthesized(syntax.Expr)
	if err := b.checkOffset(offset); err != nil {
		return bound, err
	}
	if unit != logical.RangeFrame {
		bound.Offset, err = b.rowCount(offset)
		return bound, err
	}
	if len(order) != 1 {
		return bound, b.errorAt(offset, schema.CodeSyntax, "RANGE with an offset needs exactly one sort key")
	}
	op := expr.OpAdd
	if (bound.Kind == logical.Preceding) != order[0].descending {
		op = expr.OpSubtract
	}
	bound.Offset, err = b.shift(order[0].value, op, offset, &scope{rules: rules{clause: "a frame"}})
	return bound, b.blame(offset, err)
}

// checkOffset admits a literal or a parameter, alone or as an interval.
func (b *binder) checkOffset(offset ast.ExprNode) error {
	if carrier, args := dialect.Carried(offset); carrier == dialect.Interval {
		offset = args[0]
	}
	token, _ := b.tree.Leaf(offset)
	if token.Kind != lex.Parameter && (!token.IsLiteral() || strings.Contains(token.Text, "-")) {
		return b.errorAt(offset, schema.CodeBadArgument, "the offset of a frame must be a parameter or a literal that is not negative")
	}
	return nil
}

// lift moves the calls onto the output of a grouping.
func (w *windowing) lift(g *grouping) {
	for _, call := range w.calls {
		call.Call, call.partition = call.Call.Map(g.lift), g.liftAll(call.partition)
		for i, key := range call.order {
			call.order[i].value = g.lift(key.value)
		}
		call.Frame.Start.Offset, call.Frame.End.Offset = g.lift(call.Frame.Start.Offset), g.lift(call.Frame.End.Offset)
	}
}

// planWindows stacks one node for each distinct window.
func (q *block) planWindows() error {
	for calls := q.windowing.calls; len(calls) > 0; {
		if err := q.countRelation(); err != nil {
			return err
		}
		first, input := calls[0], q.extend(q.node)
		window := &logical.Window{OrderBy: input.sortKeys(first.order)}
		for _, value := range first.partition {
			window.PartitionBy = append(window.PartitionBy, input.column(value))
		}
		var others []*windowCall
		for _, call := range calls {
			if call == first || call.sharesWindow(first) {
				window.Calls = append(window.Calls, call.WindowCall)
			} else {
				others = append(others, call)
			}
		}
		window.Input, q.node, calls = input.node(), window, others
	}
	return nil
}
