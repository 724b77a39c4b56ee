package dialect

import (
	"github.com/pingcap/tidb/pkg/parser/ast"

	"github.com/troupe-db/troupe/planner/sql/lex"
)

// Call is a call to a function, an aggregate or a window function.
type Call struct {
	Name     lex.Token
	Args     []ast.ExprNode
	Star     bool // COUNT(*)
	Distinct bool
	OrderBy  []*ast.ByItem
	Filter   ast.ExprNode
	Over     *ast.WindowSpec
}

// Call takes a call apart, or returns nil if the node is none. MySQL allows each
// decoration only on certain functions, so those lend their syntax to all:
//
//	FIRST_VALUE(`filter`(GROUP_CONCAT(DISTINCT f(args) ORDER BY keys), condition)) OVER (window)
func (t *Tree) Call(node ast.ExprNode) *Call {
	var call Call
	if window, ok := node.(*ast.WindowFuncExpr); ok {
		node, call.Over = window.Args[0], &window.Spec
	}
	if carrier, args := Carried(node); carrier == filter {
		node, call.Filter = args[0], args[1]
	}
	if aggregate, ok := node.(*ast.AggregateFuncExpr); ok {
		node, call.Distinct = aggregate.Args[0], aggregate.Distinct
		if aggregate.Order != nil {
			call.OrderBy = aggregate.Order.Items
		}
	}
	function, ok := node.(*ast.FuncCallExpr)
	if carrier, _ := Carried(node); !ok || carrier != "" {
		return nil
	}
	call.Name, call.Args = t.Name(function.FnName), function.Args
	if len(call.Args) == 1 {
		if carrier, _ := Carried(call.Args[0]); carrier == star {
			call.Args, call.Star = nil, true
		}
	}
	return &call
}

func (a *adapter) call() {
	switch key := a.Peek().Key; key {
	case "CAST":
		a.cast("AS")
	case "CONVERT":
		a.cast(",")
	case "TRIM":
		a.trim()
	case "ROW":
		a.Next()
		a.parenthesized(a.expressions)
	case "MATCH":
		a.match()
	case "TRY_CAST", "ARRAY":
		a.Fail(a.Peek().Unsupported(key))
	default:
		a.plainCall()
	}
}

func (a *adapter) cast(separator string) {
	a.Next()
	a.carry(Cast, func() {
		a.unwrapped(func() {
			a.expression()
			a.Expect(separator)
			a.emit(",")
			a.dataType()
		})
	})
}

// match copies MATCH (columns) AGAINST (query). MySQL's two modes are both Lucene's syntax here.
func (a *adapter) match() {
	a.Next()
	a.carry(Match, func() {
		a.unwrapped(a.expressions)
		a.Expect("AGAINST")
		a.emit(",")
		a.unwrapped(func() {
			if a.term(); !a.Accept("IN", "BOOLEAN", "MODE") {
				a.Accept("IN", "NATURAL", "LANGUAGE", "MODE")
			}
		})
	})
}

// trim copies TRIM([side] [characters] FROM text) as TRIM, LTRIM or RTRIM of (text[, characters]).
func (a *adapter) trim() {
	keyword := a.Next()
	a.unwrapped(func() {
		function := "TRIM"
		switch a.AcceptOneOf("LEADING", "TRAILING", "BOTH") {
		case "LEADING":
			function = "LTRIM"
		case "TRAILING":
			function = "RTRIM"
		}
		a.emitName(a.invent(lex.Word, function, keyword))
		a.emit("(")
		a.Accept("FROM")
		first := a.withhold(a.expressions)
		if a.Accept("FROM") {
			a.expression()
			a.emit(",")
		}
		a.pieces = append(a.pieces, first...)
		a.emit(")")
	})
}

func (a *adapter) plainCall() {
	start, function := len(a.pieces), a.Peek().Key
	a.anyName()
	var distinct bool
	var order []piece
	a.parenthesized(func() {
		distinct = a.AcceptOneOf("DISTINCT", "ALL") == "DISTINCT"
		a.arguments(function)
		order = a.withhold(a.orderBy)
		if function == "GROUP_CONCAT" && a.swap(",", "SEPARATOR") {
			a.term()
		}
	})
	if distinct || len(order) > 0 {
		if distinct {
			a.prefix(start, "DISTINCT ")
		}
		a.prefix(start, "GROUP_CONCAT(")
		a.pieces = append(a.pieces, order...)
		a.emit(")")
	}
	if a.Sees("FILTER", "(") {
		a.prefix(start, filter.opening())
		a.swap(",", "FILTER")
		a.unwrapped(func() { a.Expect("WHERE"); a.expression() })
		a.emit(")")
	}
	if a.refusePhrase(); a.swap(") OVER", "OVER") {
		a.prefix(start, "FIRST_VALUE(")
		a.window()
	}
}

// arguments copies a function's arguments. The keywords that some have between theirs become commas.
func (a *adapter) arguments(function string) {
	switch {
	case a.Sees(")"):
	case a.Accept("*"):
		a.mark(star)
	case takesUnit[function] && a.Peek().Kind == lex.Word && (a.Ahead(1).Key == "," || a.Ahead(1).Key == "FROM"):
		unit := a.Next()
		a.emitLeaf(a.invent(lex.String, unit.Key, unit))
		a.moreArguments("FROM")
	case function == "EXTRACT":
		a.expression()
		a.moreArguments("FROM")
	case function == "POSITION":
		a.term()
		a.moreArguments("IN")
	case function == "SUBSTRING" || function == "SUBSTR":
		if a.expression(); a.Sees("FOR") {
			a.emit(",")
			a.emitLeaf(a.invent(lex.Number, "1", a.Peek()))
		}
		a.moreArguments("FROM", "FOR")
	default:
		a.expressions()
	}
}

// takesUnit holds the functions whose first argument may be a bare unit of time.
var takesUnit = words("EXTRACT DATEADD TIMESTAMPADD DATEDIFF TIMESTAMPDIFF DATE_TRUNC")

func (a *adapter) moreArguments(keywords ...string) {
	for _, keyword := range keywords {
		if a.swap(",", keyword) {
			a.expression()
		}
	}
	if a.pass(",") {
		a.expressions()
	}
}

// window copies what follows OVER: a name or a specification.
func (a *adapter) window() {
	if !a.Sees("(") {
		a.name()
		return
	}
	a.parenthesized(func() {
		if a.Peek().IsName() && !windowClauses[a.Peek().Key] {
			a.name()
		}
		if a.pass("PARTITION", "BY") {
			a.items(a.expression)
		}
		a.orderBy()
		if a.passOneOf("ROWS", "RANGE", "GROUPS") {
			if a.pass("BETWEEN") {
				a.frameBound()
				a.need("AND")
			}
			a.frameBound()
		}
	})
}

var windowClauses = words("PARTITION ORDER ROWS RANGE GROUPS")

func (a *adapter) frameBound() {
	if a.pass("CURRENT", "ROW") {
		return
	}
	if !a.pass("UNBOUNDED") {
		a.emit("INTERVAL (")
		a.term()
		a.emit(") DAY")
	}
	a.emit(a.ExpectOneOf("PRECEDING", "FOLLOWING"))
}
