package logical

import (
	"slices"

	"github.com/troupe-db/troupe/planner/expr"
)

// The functions here return pointers into a node, through which its parts can
// be read and replaced without knowing its type.

// Inputs returns the places of a node's inputs.
func Inputs(n Node) []*Node {
	switch n := n.(type) {
	case *Filter:
		return []*Node{&n.Input}
	case *Project:
		return []*Node{&n.Input}
	case *Aggregate:
		return []*Node{&n.Input}
	case *Sort:
		return []*Node{&n.Input}
	case *Limit:
		return []*Node{&n.Input}
	case *Window:
		return []*Node{&n.Input}
	case *Unnest:
		return []*Node{&n.Input}
	case *Expand:
		return []*Node{&n.Input}
	case *Join:
		return []*Node{&n.Left, &n.Right}
	case *Recursion:
		return []*Node{&n.Seed, &n.Step}
	case *SetOperation:
		return placesOf(n.Inputs)
	default:
		return nil
	}
}

// Expressions returns the places of a node's expressions.
func Expressions(n Node) []*expr.Expr {
	var places []*expr.Expr
	switch n := n.(type) {
	case *Values:
		places = placesOf(n.Rows...)
	case *Expand:
		places = placesOf(n.Rows...)
	case *Unnest:
		places = placesOf(n.Lists)
	case *Filter:
		places = append(places, &n.Condition)
	case *Join:
		places = append(places, &n.On)
	case *Limit:
		places = append(places, &n.Count, &n.Offset)
	case *Project:
		for i := range n.Items {
			places = append(places, &n.Items[i].Value)
		}
	case *Aggregate:
		for _, call := range n.Calls {
			places = append(places, Operands(call.Call)...)
		}
	case *Window:
		for i := range n.Calls {
			call := &n.Calls[i]
			places = append(places, Operands(call.Call)...)
			places = append(places, &call.Frame.Start.Offset, &call.Frame.End.Offset)
		}
	}
	return slices.DeleteFunc(places, func(place *expr.Expr) bool { return *place == nil })
}

// Operands returns the places of a call's arguments, order keys and filter.
func Operands(call *expr.Aggregate) []*expr.Expr {
	places := placesOf(call.Args)
	for i := range call.OrderBy {
		places = append(places, &call.OrderBy[i].Value)
	}
	if call.Filter != nil {
		places = append(places, &call.Filter)
	}
	return places
}

// keys returns the places where a node names input columns outside expressions.
func keys(n Node) []**expr.Column {
	switch n := n.(type) {
	case *Aggregate:
		return placesOf(n.Keys)
	case *Sort:
		return sortColumns(n.Keys)
	case *Window:
		return append(placesOf(n.PartitionBy), sortColumns(n.OrderBy)...)
	default:
		return nil
	}
}

// definitions returns the places of the columns that a node defines.
func definitions(n Node) []**expr.Column {
	var places []**expr.Column
	switch n := n.(type) {
	case *Project:
		for i, item := range n.Items {
			if !item.PassesOn() {
				places = append(places, &n.Items[i].Column)
			}
		}
	case *Join:
		places = append(places, &n.Mark)
	case *Aggregate:
		for i := range n.Calls {
			places = append(places, &n.Calls[i].Column)
		}
		places = append(places, &n.SetNumber)
	case *Window:
		for i := range n.Calls {
			places = append(places, &n.Calls[i].Column)
		}
	default:
		if list := columnList(n); list != nil {
			places = placesOf(*list)
		}
	}
	return slices.DeleteFunc(places, func(place **expr.Column) bool { return *place == nil })
}

// columnList returns the place of the Columns field, in the nodes that have one.
func columnList(n Node) *[]*expr.Column {
	switch n := n.(type) {
	case *Scan:
		return &n.Columns
	case *Values:
		return &n.Columns
	case *SetOperation:
		return &n.Columns
	case *Recursion:
		return &n.Columns
	case *WorkTable:
		return &n.Columns
	case *Unnest:
		return &n.Columns
	case *Expand:
		return &n.Columns
	case *Shared:
		return &n.Columns
	default:
		return nil
	}
}

func sortColumns(order []SortKey) []**expr.Column {
	places := make([]**expr.Column, len(order))
	for i := range order {
		places[i] = &order[i].Column
	}
	return places
}

func placesOf[T any](lists ...[]T) []*T {
	var places []*T
	for _, list := range lists {
		for i := range list {
			places = append(places, &list[i])
		}
	}
	return places
}
