package flow

import (
	"math"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/schema"
)

// Expression is a compiled expression of a plan.
type Expression struct {
	*expr.Program
	Tree expr.Expr
	// Columns lists the input columns that it reads.
	Columns []uint32
}

// Compile compiles an expression of a plan.
func Compile(plan *messages.Expr) (*Expression, error) {
	tree, err := expr.FromProto(plan)
	if err != nil {
		return nil, err
	}
	program, err := expr.Compile(tree)
	e := &Expression{Program: program, Tree: tree}
	for _, column := range expr.Columns(tree) {
		e.Columns = append(e.Columns, uint32(column.ID))
	}
	return e, err
}

// CompileOptional is Compile for an expression that may be absent; the result is then nil.
func CompileOptional(plan *messages.Expr) (*Expression, error) {
	if plan == nil {
		return nil, nil
	}
	return Compile(plan)
}

// Bind sets the parameters for a run. A nil expression ignores it.
func (e *Expression) Bind(env *expr.Env) {
	if e != nil {
		e.Program.Bind(env)
	}
}

// Projection is a list of expressions that makes a batch of a batch.
type Projection struct {
	expressions []*Expression
	batch       schema.Batch
}

// CompileProjection compiles a list of expressions.
func CompileProjection(plan []*messages.Expr) (p *Projection, err error) {
	p = &Projection{expressions: make([]*Expression, len(plan))}
	p.batch.Columns = make([]*schema.Vector, len(plan))
	for i, e := range plan {
		if p.expressions[i], err = Compile(e); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// Bind sets the parameters for a run.
func (p *Projection) Bind(env *expr.Env) {
	for _, e := range p.expressions {
		e.Bind(env)
	}
}

// Types lists the types of the results.
func (p *Projection) Types() []schema.Type {
	types := make([]schema.Type, len(p.expressions))
	for i, e := range p.expressions {
		types[i] = e.Tree.Type()
	}
	return types
}

// Source returns the input column that result i repeats, if it is that simple.
func (p *Projection) Source(i uint32) (column uint32, ok bool) {
	if c, ok := p.expressions[i].Tree.(*expr.Column); ok {
		return uint32(c.ID), true
	}
	return 0, false
}

// Eval returns a batch that is valid until the next call, and as long as input is.
func (p *Projection) Eval(input *schema.Batch) (_ *schema.Batch, err error) {
	for i, e := range p.expressions {
		if p.batch.Columns[i], err = e.Eval(input); err != nil {
			return nil, err
		}
	}
	p.batch.Len = input.Len
	return &p.batch, nil
}

// Constant is an expression without columns. The zero value is NULL.
type Constant struct{ tree expr.Expr }

// ConstantOf wraps an expression without columns.
func ConstantOf(tree expr.Expr) Constant { return Constant{tree} }

// CompileConstant reads an expression without columns from a plan. One that is absent is NULL.
func CompileConstant(plan *messages.Expr) (c Constant, err error) {
	if plan != nil {
		c.tree, err = expr.FromProto(plan)
	}
	return c, err
}

// CompileConstants is CompileConstant for a list.
func CompileConstants(plan []*messages.Expr) (constants []Constant, err error) {
	constants = make([]Constant, len(plan))
	for i, e := range plan {
		if constants[i], err = CompileConstant(e); err != nil {
			return nil, err
		}
	}
	return constants, nil
}

// IsSet reports whether the plan had an expression here.
func (c Constant) IsSet() bool { return c.tree != nil }

// Value computes the constant for one run.
func (c Constant) Value(env *expr.Env) (schema.Value, error) {
	if c.tree == nil {
		return schema.Value{}, nil
	}
	return expr.Evaluate(c.tree, env)
}

// Limits is a LIMIT and an OFFSET.
type Limits struct{ count, offset Constant }

// CompileLimits reads limits from a plan. Absent ones keep every row.
func CompileLimits(plan *messages.Operator_Limit) (*Limits, error) {
	both, err := CompileConstants([]*messages.Expr{plan.GetCount(), plan.GetOffset()})
	if err != nil {
		return nil, err
	}
	return &Limits{count: both[0], offset: both[1]}, nil
}

// Evaluate returns the first row to keep and the row after the last, counting from 0.
func (l *Limits) Evaluate(env *expr.Env) (first, end int64, err error) {
	count, err := l.count.rows(env, math.MaxInt64)
	if err != nil {
		return 0, 0, err
	}
	if first, err = l.offset.rows(env, 0); err != nil || count == 0 {
		return 0, 0, err
	}
	return first, first + min(count, math.MaxInt64-first), nil
}

// rows reads a number of rows. As in Ignite, one that is NULL or negative is as good as none.
func (c Constant) rows(env *expr.Env, none int64) (int64, error) {
	value, err := c.Value(env)
	if value.IsNull() || value.Int() < 0 {
		return none, err
	}
	return value.Int(), err
}
