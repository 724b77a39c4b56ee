package expr

import (
	"github.com/troupe-db/troupe/schema"
)

// maxVectorNodes bounds a program's memory, since each node keeps buffers the size of a batch.
// A larger expression is evaluated a row at a time.
const maxVectorNodes = 1000

// Program evaluates one expression over batches. It reuses its buffers, so it serves one goroutine, and what it
// returns is read-only and valid until its next use or its batch's.
type Program struct {
	root  node
	typ   schema.Type
	frame frame
	all   []int32 // 0, 1, 2, ...
	empty schema.Vector
}

// frame is what all the nodes of a program see.
type frame struct {
	batch *schema.Batch
	env   *Env
	// binding counts calls of Bind, so that a node can tell when the constants that it holds are stale.
	binding uint64
}

// node is a compiled expression. Its methods take the rows that matter, which are in order and never none.
// No other row may raise an error, which is what makes CASE, COALESCE, AND and OR lazy.
type node interface {
	// eval returns a vector as long as the batch, in which the other rows are arbitrary but safe to read.
	eval(f *frame, rows []int32) (*schema.Vector, error)
}

// predicate is a node of type BOOLEAN that can pick rows without first making a vector.
type predicate interface {
	node
	// choose returns those of the rows for which the node is true.
	choose(f *frame, rows []int32) ([]int32, error)
}

// Compile prepares an expression whose columns are positions in a batch.
func Compile(e Expr) (*Program, error) {
	if Contains(e, func(node Expr) bool { _, ok := node.(*Subquery); return ok }) {
		return nil, schema.Errorf(schema.CodeUnsupported, "a subquery is not allowed in %s", e)
	}
	var c compiler
	root := c.compile(e)
	if _, isConstant := root.(*constantNode); !isConstant && c.nodes > maxVectorNodes {
		root = &interpretedNode{expr: e}
	}
	if e.Type().Kind == schema.Boolean {
		root = asPredicate(root)
	}
	return &Program{root: root, typ: e.Type(), frame: frame{binding: 1}}, nil
}

// Type is the type of the program's result.
func (p *Program) Type() schema.Type { return p.typ }

// Bind supplies the parameters of a run. It takes constant time.
func (p *Program) Bind(env *Env) {
	p.frame.env = env
	p.frame.binding++
}

// Eval computes the expression for each row. The result may be one of the batch's own vectors.
func (p *Program) Eval(batch *schema.Batch) (*schema.Vector, error) {
	if batch.Len == 0 {
		p.empty.Reset(p.typ)
		return &p.empty, nil
	}
	return p.root.eval(&p.frame, p.begin(batch))
}

// Select returns the rows for which a condition is true, in order. It never returns nil without an error.
func (p *Program) Select(batch *schema.Batch) ([]int32, error) {
	condition, ok := p.root.(predicate)
	if batch.Len == 0 || !ok { // Only a bare NULL is a condition and yet not BOOLEAN.
		return noRows, nil
	}
	return condition.choose(&p.frame, p.begin(batch))
}

func (p *Program) begin(batch *schema.Batch) (rows []int32) {
	p.frame.batch = batch
	for len(p.all) < batch.Len {
		p.all = append(p.all, int32(len(p.all)))
	}
	return p.all[:batch.Len]
}

type compiler struct{ nodes int }

func (c *compiler) compile(e Expr) node {
	switch e := e.(type) {
	case *Column:
		return columnNode(e.ID)
	case *Call:
		return c.compileCall(e)
	default:
		return &constantNode{expr: e}
	}
}

func (c *compiler) compileCall(call *Call) node {
	args := make([]node, len(call.Args))
	for i, arg := range call.Args {
		args[i] = c.compile(arg)
	}
	def := library[call.Op]
	if def.stability != perRow && every(args, isConstantNode) {
		return &constantNode{expr: call}
	}
	if (call.Op == OpIn || call.Op == OpInList) && every(args[1:], isConstantNode) {
		c.nodes++
		return &membershipNode{call: call, subject: args[0]}
	}
	c.nodes += len(args)
	switch {
	case call.Op == OpAnd || call.Op == OpOr:
		return newConnective(call.Op, args)
	case call.Op == OpCase || call.Op == OpCoalesce:
		return newBranching(call, args)
	case def.matcher != nil:
		return &matchNode{callNode: newCallNode(call, args)}
	default:
		return newCallNode(call, args)
	}
}
