package expr

import (
	"fmt"
	"slices"
	"strings"

	"github.com/troupe-db/troupe/schema"
)

// AggregateFunc names an aggregate or window function.
type AggregateFunc string

// The aggregates. All skip NULLs, and all but COUNT give NULL for no rows.
const (
	Count       AggregateFunc = "COUNT" // With no argument it is COUNT(*).
	Sum         AggregateFunc = "SUM"   // BIGINT for integers, a DECIMAL of the same scale, or DOUBLE.
	Avg         AggregateFunc = "AVG"   // Of a DECIMAL or a float. See [Average].
	Min         AggregateFunc = "MIN"
	Max         AggregateFunc = "MAX"
	BitAnd      AggregateFunc = "BIT_AND"
	BitOr       AggregateFunc = "BIT_OR"
	AnyValue    AggregateFunc = "ANY_VALUE"
	GroupConcat AggregateFunc = "GROUP_CONCAT" // (text, separator). NewAggregate supplies a missing separator.
)

// The functions that exist only over a window.
const (
	RowNumber   AggregateFunc = "ROW_NUMBER"
	Rank        AggregateFunc = "RANK"
	DenseRank   AggregateFunc = "DENSE_RANK"
	PercentRank AggregateFunc = "PERCENT_RANK"
	CumeDist    AggregateFunc = "CUME_DIST"
	Ntile       AggregateFunc = "NTILE" // (buckets)
	Lag         AggregateFunc = "LAG"   // (value[, offset[, default]])
	Lead        AggregateFunc = "LEAD"  // (value[, offset[, default]])
	FirstValue  AggregateFunc = "FIRST_VALUE"
	LastValue   AggregateFunc = "LAST_VALUE"
	NthValue    AggregateFunc = "NTH_VALUE" // (value, n)
)

// Aggregate is a call of an aggregate or window function. It is no [Expr]: a plan node computes it into a column.
type Aggregate struct {
	Func     AggregateFunc
	Args     []Expr
	Distinct bool
	Filter   Expr      // Nil, or the condition that a row must meet to count.
	OrderBy  []SortKey // For GROUP_CONCAT.
	Typ      schema.Type
}

// SortKey is one part of the order in which an aggregate takes its rows.
type SortKey struct {
	Value                 Expr
	Descending, NullsLast bool
}

var aggregates = map[AggregateFunc]signature{
	Count:       takes().optionally(anything).gives(schema.BigInt),
	Sum:         takes(number).typedBy(widened),
	Avg:         takes(number).typedBy(typeAverage),
	Min:         takes(anything).typedBy(likeFirst),
	Max:         takes(anything).typedBy(likeFirst),
	AnyValue:    takes(anything).typedBy(likeFirst),
	BitAnd:      takes(integer).gives(schema.BigInt),
	BitOr:       takes(integer).gives(schema.BigInt),
	GroupConcat: takes(text).optionally(text).gives(schema.Varchar),
}

var windowFunctions = map[AggregateFunc]signature{
	RowNumber:   takes().gives(schema.BigInt),
	Rank:        takes().gives(schema.BigInt),
	DenseRank:   takes().gives(schema.BigInt),
	PercentRank: takes().gives(schema.Double),
	CumeDist:    takes().gives(schema.Double),
	Ntile:       takes(integer).gives(schema.BigInt),
	Lag:         takes(anything).optionally(integer, anything).typedBy(typeNeighbour),
	Lead:        takes(anything).optionally(integer, anything).typedBy(typeNeighbour),
	FirstValue:  takes(anything).typedBy(likeFirst),
	LastValue:   takes(anything).typedBy(likeFirst),
	NthValue:    takes(anything, integer).typedBy(likeFirst),
}

// aggregateAliases are other names for aggregates, each with what it asks of its first argument.
var aggregateAliases = map[AggregateFunc]struct {
	of    AggregateFunc
	first coercion
}{
	"BOOL_AND":   {Min, Condition},
	"EVERY":      {Min, Condition},
	"BOOL_OR":    {Max, Condition},
	"STRING_AGG": {GroupConcat, text},
	"LISTAGG":    {GroupConcat, text},
}

// IsAggregate reports whether name, in any case, is an aggregate.
func IsAggregate(name string) bool {
	f := AggregateFunc(strings.ToUpper(name))
	_, known := aggregates[f]
	return known || aggregateAliases[f].of != ""
}

// IsWindowOnly reports whether the function needs an OVER clause.
func (f AggregateFunc) IsWindowOnly() bool {
	_, known := windowFunctions[f]
	return known
}

// NewAggregate types a call of an aggregate or window function, named in any case.
func NewAggregate[Name ~string](name Name, args ...Expr) (*Aggregate, error) {
	f := AggregateFunc(strings.ToUpper(string(name)))
	sig, known := aggregates[f]
	if alias, ok := aggregateAliases[f]; ok {
		f, sig, known = alias.of, aggregates[alias.of], true
		sig.parameters = slices.Concat([]coercion{alias.first}, sig.parameters[1:])
	}
	if f.IsWindowOnly() {
		sig, known = windowFunctions[f], true
	}
	if !known {
		return nil, unknownFunction(string(f))
	}
	args, t, err := sig.apply(Op(name), args)
	if err != nil {
		return nil, err
	}
	if f == GroupConcat && len(args) == 1 {
		args = append(args, Constant(schema.StringValue(",")))
	}
	return &Aggregate{Func: f, Args: args, Typ: t}, nil
}

// typeAverage takes integers as decimals, whose sum cannot overflow.
func typeAverage(args []Expr) (schema.Type, error) {
	if args[0].Type().Kind.IsFloat() {
		return schema.TypeOf(schema.Double), nil
	}
	args[0] = convert(OpCast, args[0], args[0].Type().AsDecimal())
	return schema.TypeOf(schema.Decimal), nil
}

func typeNeighbour(args []Expr) (schema.Type, error) {
	if len(args) < 3 {
		return likeFirst(args)
	}
	unified, common, err := Unify(args[0], args[2])
	args[0], args[2] = unified[0], unified[1]
	return common, err
}

// Average is AVG from the SUM and COUNT of its argument. It is their quotient, and has AVG's type.
func Average(sum, count Expr) (Expr, error) {
	return NewCall(OpDivide, convert(OpCast, sum, sum.Type().AsDecimal()), count)
}

// AverageValue is [Average] for values. The sum of no rows is NULL, and so is their average.
func AverageValue(sum schema.Value, count int64) (schema.Value, error) {
	switch {
	case sum.IsNull() || count == 0:
		return schema.Value{}, nil
	case sum.Kind().IsFloat():
		return schema.FloatValue(sum.Float() / float64(count)), nil
	default:
		return divideDecimals(sum, schema.IntValue(count))
	}
}

// Map returns a copy of the call with each of its expressions replaced.
func (a *Aggregate) Map(replace func(Expr) Expr) *Aggregate {
	mapped := *a
	mapped.Args, mapped.OrderBy = slices.Clone(a.Args), slices.Clone(a.OrderBy)
	for i, arg := range a.Args {
		mapped.Args[i] = replace(arg)
	}
	for i, key := range a.OrderBy {
		mapped.OrderBy[i].Value = replace(key.Value)
	}
	if a.Filter != nil {
		mapped.Filter = replace(a.Filter)
	}
	return &mapped
}

// Equal reports whether two calls are the same.
func (a *Aggregate) Equal(b *Aggregate) bool {
	return a.Func == b.Func && a.Distinct == b.Distinct && Equal(a.Filter, b.Filter) &&
		slices.EqualFunc(a.Args, b.Args, Equal) &&
		slices.EqualFunc(a.OrderBy, b.OrderBy, func(x, y SortKey) bool {
			return x.Descending == y.Descending && x.NullsLast == y.NullsLast && Equal(x.Value, y.Value)
		})
}

func (a *Aggregate) String() string {
	inner := list(a.Args)
	if a.Func == Count && len(a.Args) == 0 {
		inner = "*"
	}
	if a.Distinct {
		inner = "DISTINCT " + inner
	}
	if len(a.OrderBy) > 0 {
		inner += " ORDER BY " + list(a.OrderBy)
	}
	if a.Filter != nil {
		return fmt.Sprintf("%s(%s) FILTER (WHERE %s)", a.Func, inner, a.Filter)
	}
	return fmt.Sprintf("%s(%s)", a.Func, inner)
}

func (k SortKey) String() string {
	if k.Descending {
		return k.Value.String() + " DESC"
	}
	return k.Value.String()
}
