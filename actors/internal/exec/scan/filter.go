package scan

import (
	"cmp"
	"slices"

	"github.com/troupe-db/troupe/actors/internal/exec/flow"
	"github.com/troupe-db/troupe/actors/internal/store"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/schema"
)

// filter is one of a scan's conditions.
type filter struct {
	*flow.Expression
	// If op is set, the condition reads "column op operand", which the store can test.
	op      expr.Op
	column  uint32
	operand flow.Constant
	// pushed says that in this run the store does.
	pushed bool
}

func compileFilter(plan *messages.Expr) (*filter, error) {
	e, err := flow.Compile(plan)
	if err != nil {
		return nil, err
	}
	f := &filter{Expression: e}
	call, ok := e.Tree.(*expr.Call)
	if !ok || !call.Op.IsComparison() || call.Op == expr.OpNotEqual {
		return f, nil
	}
	for side, op := range []expr.Op{call.Op, call.Op.Mirrored()} {
		if column, ok := call.Args[side].(*expr.Column); ok && expr.IsConstant(call.Args[1-side]) {
			f.op, f.column, f.operand = op, uint32(column.ID), flow.ConstantOf(call.Args[1-side])
		}
	}
	return f, nil
}

// Prepare starts a run, and reports whether any row can pass the filters.
func (r *Reader) Prepare() bool {
	if r.Excluded && !r.table.Replicated {
		return false
	}
	r.tests = tests{all: r.tests.all[:0]}
	for _, f := range r.filters {
		f.Bind(r.Env)
		value, err := f.operand.Value(r.Env)
		if f.pushed = f.op != "" && err == nil; !f.pushed {
			continue
		}
		if value.IsNull() {
			return false
		}
		r.tests.add(r.columnID(f.column), f.op, value)
	}
	for _, s := range r.sieves {
		s.pause = 0
		r.tests.all = append(r.tests.all, test{Condition: store.Condition{Column: r.columnID(s.column)}, sieve: s.Sieve})
	}
	return true
}

// pause is the number of blocks for which a sieve is left out, because it has just dropped
// too little to pay for itself. It is then tried again, since tables are often clustered.
type pause int

// skips reports whether to leave the sieve out for this block.
func (p *pause) skips() bool {
	*p = max(*p-1, 0)
	return *p > 0
}

func (p *pause) judge(s *flow.Sieve, tested, passed int) {
	const blocks = 16
	if 4*passed > 3*tested && !s.Steady && !s.Moves {
		*p = blocks
	}
}

// test is a range of one column.
type test struct {
	store.Condition
	// sieve, if set, supplies the bounds.
	sieve *flow.Sieve
	pause
	tested, passed int
}

// share is the part of the rows that the test lets pass.
func (t test) share() float64 { return float64(t.passed+1) / float64(t.tested+2) }

// tests is the ranges that the store tests. Those that have dropped the most rows go first.
type tests struct {
	all    []test
	blocks int
}

// add narrows by "column op value". A lower and an upper bound on one column become one test.
func (t *tests) add(column schema.ColumnID, op expr.Op, value schema.Value) {
	setsLow, setsHigh := op != expr.OpLess && op != expr.OpLessEqual, op != expr.OpGreater && op != expr.OpGreaterEqual
	at := slices.IndexFunc(t.all, func(c test) bool {
		return c.Column == column && (!setsLow || c.Low.IsNull()) && (!setsHigh || c.High.IsNull())
	})
	if at < 0 {
		at, t.all = len(t.all), append(t.all, test{Condition: store.Condition{Column: column}})
	}
	if c := &t.all[at]; setsLow {
		c.Low, c.LowOpen = value, op == expr.OpGreater
	}
	if c := &t.all[at]; setsHigh {
		c.High, c.HighOpen = value, op == expr.OpLess
	}
}

func (t *tests) apply(block *store.Block) error {
	const blocksBetweenSorts = 4
	if t.blocks++; t.blocks%blocksBetweenSorts == 0 {
		slices.SortStableFunc(t.all, func(a, b test) int { return cmp.Compare(a.share(), b.share()) })
	}
	for i := range t.all {
		c, before := &t.all[i], block.Len()
		if s := c.sieve; s != nil {
			if c.Low, c.High, c.OrNull = s.Low, s.High, s.KeepsNulls; !s.IsSet() || c.skips() {
				continue
			}
		}
		if err := block.Narrow(&c.Condition); err != nil {
			return err
		}
		if c.tested, c.passed = c.tested+before, c.passed+block.Len(); c.sieve != nil {
			c.judge(c.sieve, before, block.Len())
		}
	}
	return nil
}

// sieve is a flow.Sieve on one of the plan's columns.
type sieve struct {
	*flow.Sieve
	column uint32
	pause
}

// Sift implements flow.Sifter.
func (r *Reader) Sift(column uint32, s *flow.Sieve) bool {
	r.sieves = append(r.sieves, &sieve{Sieve: s, column: r.plan.GetEmit()[column]})
	return true
}

// sift keeps the members of a sieve.
func (r *Reader) sift(s *sieve) error {
	if s.Members == nil || r.block.Len() == 0 || s.skips() {
		return nil
	}
	if err := r.decode(s.column); err != nil {
		return err
	}
	r.rows = s.Members.Select(r.columns.Columns[s.column].Ints, r.rows)
	s.judge(s.Sieve, r.block.Len(), len(r.rows))
	r.keep(r.rows)
	return nil
}
