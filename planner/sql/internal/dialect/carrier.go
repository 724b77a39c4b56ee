package dialect

import "github.com/pingcap/tidb/pkg/parser/ast"

// Carrier is the name of a pretended function that takes a form MySQL lacks through its parser.
type Carrier string

// The carriers, with their arguments.
const (
	Cast          Carrier = "cast"          // (value, type): see [Tree.Type].
	Interval      Carrier = "interval"      // (amount, unit)
	Pattern       Carrier = "pattern"       // (pattern[, escape]), on the right of LIKE.
	Differs       Carrier = "differs"       // (value), on the right of <=>: IS DISTINCT FROM.
	AnyElement    Carrier = "any element"   // (list), on the right of =.
	Match         Carrier = "match"         // (column..., query)
	NullsFirst    Carrier = "nulls first"   // (sort key)
	NullsLast     Carrier = "nulls last"    // (sort key)
	Top           Carrier = "top"           // (count), first in a select list.
	Empty         Carrier = "empty"         // (), for an empty pair of parentheses.
	GroupingSets  Carrier = "grouping sets" // (set...)
	Natural       Carrier = "natural"       // (), as a join's condition.
	Cross         Carrier = "cross"         // (), as a join's condition.
	Lists         Carrier = "lists"         // (name, type, list, ...), all that a derived table selects: TABLE(...).
	DistinctLists Carrier = "distinct lists"
	Elements      Carrier = "elements" // (list, ...), all that a lateral derived table selects: UNNEST(...).

	star   Carrier = "star"   // (), as in COUNT(*).
	filter Carrier = "filter" // (call, condition)
)

// Carried returns the carrier that a node is, or "", and its arguments.
func Carried(node ast.ExprNode) (Carrier, []ast.ExprNode) {
	call, ok := node.(*ast.FuncCallExpr)
	if !ok || call.FnName.O[0] <= '9' {
		return "", nil
	}
	return Carrier(call.FnName.O), call.Args
}

// opening is the text that starts a call to the carrier.
func (c Carrier) opening() string { return "`" + string(c) + "`(" }
