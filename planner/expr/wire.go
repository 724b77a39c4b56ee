package expr

import (
	"fmt"
	"slices"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// ToProto encodes e, which holds no subquery, with each column as its position. Nil gives nil.
func ToProto(e Expr, position func(ColumnID) int) *messages.Expr {
	if e == nil {
		return nil
	}
	return &messages.Expr{Nodes: appendNodes(nil, e, position)}
}

func appendNodes(nodes []*messages.ExprNode, e Expr, position func(ColumnID) int) []*messages.ExprNode {
	encoded := &messages.ExprNode{Type: messages.FromType(e.Type())}
	switch e := e.(type) {
	case *Column:
		encoded.Kind = &messages.ExprNode_Column{Column: uint32(position(e.ID))}
	case *Parameter:
		encoded.Kind = &messages.ExprNode_Parameter{Parameter: uint32(e.Index)}
	case *Literal:
		encoded.Kind = &messages.ExprNode_Literal{Literal: schema.AppendValue(nil, e.Value)}
	case *Call:
		for _, arg := range e.Args {
			nodes = appendNodes(nodes, arg, position)
		}
		encoded.Kind = &messages.ExprNode_Call_{Call: &messages.ExprNode_Call{Op: string(e.Op), Arguments: uint32(len(e.Args))}}
	default:
		panic(fmt.Sprintf("expr: %s was left in a physical plan", e))
	}
	return append(nodes, encoded)
}

// FromProto decodes an expression. The ID of each of its columns is a position. Nil gives nil.
func FromProto(m *messages.Expr) (e Expr, err error) {
	var stack []Expr
	for _, encoded := range m.GetNodes() {
		if e, stack, err = decodeNode(encoded, stack); err != nil {
			return nil, err
		}
		stack = append(stack, e)
	}
	if m != nil && len(stack) != 1 {
		return nil, schema.Errorf(schema.CodeProtocol, "an expression has %d roots", len(stack))
	}
	return e, nil
}

// FromProtos decodes each of some expressions.
func FromProtos(encoded []*messages.Expr) (decoded []Expr, err error) {
	decoded = make([]Expr, len(encoded))
	for i, m := range encoded {
		if decoded[i], err = FromProto(m); err != nil {
			return nil, err
		}
	}
	return decoded, nil
}

// decodeNode takes the node's arguments off the top of the stack.
func decodeNode(encoded *messages.ExprNode, stack []Expr) (e Expr, rest []Expr, err error) {
	t := encoded.GetType().Type()
	switch kind := encoded.GetKind().(type) {
	case *messages.ExprNode_Column:
		return &Column{ID: ColumnID(kind.Column), Typ: t}, stack, nil
	case *messages.ExprNode_Parameter:
		return &Parameter{Index: int(kind.Parameter), Typ: t}, stack, nil
	case *messages.ExprNode_Literal:
		value, _, err := schema.ReadValue(kind.Literal)
		return &Literal{Value: value, Typ: t}, stack, err
	default:
		op, count := Op(encoded.GetCall().GetOp()), int(encoded.GetCall().GetArguments())
		if def := library[op]; def == nil || count > len(stack) || def.checkCount(op, count) != nil {
			return nil, nil, schema.Errorf(schema.CodeProtocol, "this node knows no function %q of %d arguments", op, count)
		}
		first := len(stack) - count
		return &Call{Op: op, Args: slices.Clone(stack[first:]), Typ: t}, stack[:first], nil
	}
}

// AggregateToProto encodes a call as [ToProto] does an expression.
func AggregateToProto(a *Aggregate, position func(ColumnID) int) *messages.AggregateCall {
	m := &messages.AggregateCall{
		Function: string(a.Func), Type: messages.FromType(a.Typ), Distinct: a.Distinct, Filter: ToProto(a.Filter, position),
	}
	for _, arg := range a.Args {
		m.Arguments = append(m.Arguments, ToProto(arg, position))
	}
	for _, key := range a.OrderBy {
		m.OrderBy = append(m.OrderBy, &messages.AggregateCall_Order{
			Value: ToProto(key.Value, position), Descending: key.Descending, NullsLast: key.NullsLast,
		})
	}
	return m
}
