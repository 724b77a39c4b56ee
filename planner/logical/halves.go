package logical

import (
	"slices"

	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/schema"
)

// Halves is aggregate calls split into those over any share of a group's rows, those
// that merge the outcomes, and what is then computed from the merged values.
// A merged COUNT is NULL if there was no share at all.
type Halves struct {
	columns        *Columns
	Partial, Final []AggregateCall
	Results        []Item
}

// SplitCalls splits calls that have no DISTINCT, if they all can be.
func (c *Columns) SplitCalls(calls []AggregateCall) (*Halves, bool) {
	h := &Halves{columns: c}
	for _, call := range calls {
		switch call.Call.Func {
		case expr.Count, expr.Sum:
			h.merge(call.Call, expr.Sum, call.Column)
		case expr.Min, expr.Max, expr.AnyValue, expr.BitAnd, expr.BitOr:
			h.merge(call.Call, call.Call.Func, call.Column)
		case expr.Avg:
			if err := h.average(call); err != nil {
				return nil, false
			}
		default:
			return nil, false
		}
	}
	return h, true
}

// merge defines a column as one function over the outcomes of a partial call.
func (h *Halves) merge(partial *expr.Aggregate, function expr.AggregateFunc, result *expr.Column) {
	if partial.Func == expr.Sum && partial.Typ.Kind.IsInteger() {
		partial = new(*partial)
		partial.Typ = schema.DecimalType(0, 0) // A share may be out of range where the total is not.
	}
	i := slices.IndexFunc(h.Partial, func(other AggregateCall) bool { return other.Call.Equal(partial) })
	if i < 0 {
		i = len(h.Partial)
		h.Partial = append(h.Partial, AggregateCall{Column: h.columns.New(partial.String(), partial.Typ), Call: partial})
	}
	h.Final = append(h.Final, Over(result, function, h.Partial[i].Column))
}

func (h *Halves) average(call AggregateCall) error {
	var merged [2]*expr.Column
	for i, function := range [...]expr.AggregateFunc{expr.Sum, expr.Count} {
		part, err := expr.NewAggregate(function, call.Call.Args...)
		if err != nil {
			return err
		}
		part.Filter = call.Call.Filter
		merged[i] = h.columns.New(part.String(), part.Typ)
		h.merge(part, expr.Sum, merged[i])
	}
	quotient, err := expr.Average(merged[0], merged[1])
	h.Results = append(h.Results, Item{Column: call.Column, Value: quotient})
	return err
}

// Over defines a column as an aggregate, of the column's own type, over another.
func Over(result *expr.Column, function expr.AggregateFunc, argument *expr.Column) AggregateCall {
	return AggregateCall{Column: result, Call: &expr.Aggregate{Func: function, Args: []expr.Expr{argument}, Typ: result.Typ}}
}
