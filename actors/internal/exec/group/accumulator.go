package group

import (
	"github.com/troupe-db/troupe/actors/internal/exec/flow"
	"github.com/troupe-db/troupe/actors/internal/exec/keys"
	"github.com/troupe-db/troupe/actors/internal/exec/order"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/schema"
)

// state is what one aggregate function keeps for each group. It never sees a NULL.
type state interface {
	// resize adds empty groups at the end, or drops them all for 0.
	resize(groups int)
	// add takes some rows of arguments, and the group of each.
	add(groups []int32, args *schema.Batch)
	// merge adds the rows of one group, which has some, to those of another.
	merge(into, from int)
	clear(group int)
	// value is the result for a group that has rows, of any type that casts to the call's.
	value(group int) (schema.Value, error)
	bytes() int
}

// filler is a state that can give many results at once.
type filler interface {
	// fill puts the results of some groups in an empty vector of the call's type, if it
	// can do that quickly. Those of groups without rows are arbitrary.
	fill(out *schema.Vector, first, end int) bool
}

// fillInts is fill for results that are ready but for their scale.
func fillInts(out *schema.Vector, ints []int64, scale int32) bool {
	if scale != out.Scale && out.Type.Scale != schema.AnyScale {
		return false
	}
	out.Ints, out.Len, out.Scale = append(out.Ints, ints...), len(ints), scale
	return true
}

// Accumulator computes one aggregate call for each of many groups, numbered from 0.
type Accumulator struct {
	// Admit, if set, picks the rows that count, given their first argument and their groups. A DISTINCT call needs it.
	Admit func(values *schema.Vector, groups []int32) (rows []int32)

	filter *flow.Expression // nil for all rows
	// args has the call's arguments and then its order keys.
	args     *flow.Projection
	result   schema.Type
	newState func() state
	state    state
	// ifEmpty is the result for a group without rows.
	ifEmpty schema.Value
	groups  int
	seen    seen

	filtered, valid, admitted flow.Picker
	rows, ids                 []int32
}

// NewAccumulator compiles a call whose result has the given type.
func NewAccumulator(call *messages.AggregateCall, result schema.Type) (a *Accumulator, err error) {
	a = &Accumulator{result: result}
	if a.filter, err = flow.CompileOptional(call.GetFilter()); err != nil {
		return nil, err
	}
	args, sortKeys := append([]*messages.Expr(nil), call.GetArguments()...), order.Keys{}
	for _, key := range call.GetOrderBy() {
		sortKeys = append(sortKeys, order.Key{Column: uint32(len(args)), Descending: key.GetDescending(), NullsLast: key.GetNullsLast()})
		args = append(args, key.GetValue())
	}
	if a.args, err = flow.CompileProjection(args); err != nil {
		return nil, err
	}
	function := expr.AggregateFunc(call.GetFunction())
	if function == expr.Count {
		a.ifEmpty = schema.IntValue(0)
	}
	a.newState = stateFor(function, a.args.Types(), sortKeys, &a.seen)
	if a.newState == nil {
		return nil, schema.Errorf(schema.CodeUnsupported, "the aggregate %s is not supported", function)
	}
	a.state = a.newState()
	return a, nil
}

// Bind sets the parameters for a run.
func (a *Accumulator) Bind(env *expr.Env) {
	a.filter.Bind(env)
	a.args.Bind(env)
}

// Add takes a batch and the group of each row. There are then that many groups,
// and each new one must be among the ids.
func (a *Accumulator) Add(batch *schema.Batch, ids []int32, groups int) error {
	if a.filter != nil {
		rows, err := a.filter.Select(batch)
		if err != nil {
			return err
		}
		if len(rows) < batch.Len {
			a.Grow(groups) // Some new group may now have no row.
			batch, ids = a.filtered.Select(batch, rows), a.pick(ids, rows)
		}
	}
	args, err := a.args.Eval(batch)
	if err == nil {
		a.addArguments(args, ids, groups)
	}
	return err
}

// AddCoded is Add for a batch that has few groups.
func (a *Accumulator) AddCoded(batch *schema.Batch, coded *keys.Coded, groups int) error {
	quick, isQuick := a.state.(codedState)
	if !isQuick || a.filter != nil || a.seen.below < a.groups {
		return a.Add(batch, coded.Each(), groups)
	}
	args, err := a.args.Eval(batch)
	if err != nil {
		return err
	}
	a.state.resize(groups)
	if !hasNulls(args) && quick.addCoded(coded, args) {
		a.groups, a.seen.below = groups, groups
	} else {
		a.addArguments(args, coded.Each(), groups)
	}
	return nil
}

func hasNulls(args *schema.Batch) bool { return len(args.Columns) > 0 && args.Columns[0].HasNulls() }

// addArguments leaves out the rows whose first argument is NULL, and those that are not admitted.
func (a *Accumulator) addArguments(args *schema.Batch, ids []int32, groups int) {
	rows, sawAll := len(ids), a.seen.below == a.groups
	a.Grow(groups)
	if hasNulls(args) {
		a.rows = flow.Where(a.rows, args.Columns[0].Nulls, false)
		args, ids = a.valid.Select(args, a.rows), a.pick(ids, a.rows)
	}
	if a.Admit != nil && len(ids) > 0 {
		admitted := a.Admit(args.Columns[0], ids)
		args, ids = a.admitted.Select(args, admitted), a.pick(ids, admitted)
	}
	if len(ids) == 0 {
		return
	}
	if a.state.add(ids, args); sawAll && len(ids) == rows {
		a.seen.below = a.groups
		return
	}
	a.seen.flags = flow.Extended(a.seen.flags, a.groups)
	for _, id := range ids {
		a.seen.flags[id] = true
	}
}

// pick may overwrite its own last result, since rows ascend.
func (a *Accumulator) pick(ids, rows []int32) []int32 {
	a.ids = schema.Sized(a.ids, len(rows))
	for i, row := range rows {
		a.ids[i] = ids[row]
	}
	return a.ids
}

// Grow adds empty groups until there are that many.
func (a *Accumulator) Grow(groups int) {
	if groups > a.groups {
		a.groups = groups
		a.state.resize(groups)
	}
}

// Merge adds the rows of one group to those of another, which Grow added.
func (a *Accumulator) Merge(into, from int) {
	if a.seen.has(from) {
		a.state.merge(into, from)
		a.seen.set(into, true)
	}
}

// Clear empties a group that Grow added.
func (a *Accumulator) Clear(group int) {
	a.state.clear(group)
	a.seen.set(group, false)
}

// Result is the call's value for a group.
func (a *Accumulator) Result(group int) (schema.Value, error) {
	if !a.seen.has(group) {
		return a.ifEmpty, nil
	}
	value, err := a.state.value(group)
	if err != nil {
		return value, err
	}
	if value.Type() == a.result {
		return value, nil
	}
	return schema.Cast(value, a.result)
}

// Results fills a vector with the values of the groups from first up to end.
func (a *Accumulator) Results(out *schema.Vector, first, end int) error {
	a.Grow(end)
	if out.Reset(a.result); a.copyResults(out, first, end) {
		return nil
	}
	for group := first; group < end; group++ {
		value, err := a.Result(group)
		if err != nil {
			return err
		}
		out.Append(value)
	}
	return nil
}

func (a *Accumulator) copyResults(out *schema.Vector, first, end int) bool {
	if quick, ok := a.state.(filler); !ok || !quick.fill(out, first, end) {
		return false
	}
	for group := max(first, a.seen.below); group < end && a.ifEmpty.IsNull(); group++ {
		if !a.seen.has(group) {
			out.SetNull(group - first)
		}
	}
	return true
}

// Bytes is about how much memory the groups take.
func (a *Accumulator) Bytes() int { return a.state.bytes() + len(a.seen.flags) }

// Reset drops all groups.
func (a *Accumulator) Reset() {
	if a.Bytes() > flow.RetainedBytes {
		a.state, a.seen.flags = a.newState(), nil
	}
	a.state.resize(0)
	a.groups, a.seen.below, a.seen.flags = 0, 0, a.seen.flags[:0]
}

// seen is the set of groups that have a row. Without NULLs and filters that is
// all of them, and below says so at no cost for each row.
type seen struct {
	below int
	flags []bool
}

func (s *seen) has(group int) bool { return group < s.below || group < len(s.flags) && s.flags[group] }

func (s *seen) set(group int, has bool) {
	s.flags = flow.Extended(s.flags, group+1)
	s.flags[group] = has
}
