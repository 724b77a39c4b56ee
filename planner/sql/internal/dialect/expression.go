package dialect

import "github.com/troupe-db/troupe/planner/sql/lex"

// expression copies terms and the predicates and connectives among them.
func (a *adapter) expression() {
	if a.open++; a.open == 1 {
		a.operators = 0
	}
	for {
		for a.pass("NOT") {
			a.countOperator()
		}
		for a.term(); a.predicate(); {
			a.countOperator()
		}
		if !a.passOneOf("AND", "OR") {
			break
		}
		a.countOperator()
	}
	a.open--
}

func (a *adapter) expressions() { a.list(a.expression) }

// predicate copies what follows a term to make a truth value of it, if anything does.
func (a *adapter) predicate() bool {
	switch a.Peek().Key {
	case "=", "<>", "!=", "<", "<=", ">", ">=", "<=>":
		a.emit(a.Next().Key)
		a.comparand()
	case "IS":
		a.test()
	case "NOT", "BETWEEN", "IN", "LIKE", "ILIKE", "REGEXP", "RLIKE":
		a.pass("NOT")
		a.negatablePredicate()
	default:
		return false
	}
	return true
}

// comparand copies the right side of a comparison.
func (a *adapter) comparand() {
	key := a.Peek().Key
	switch quantified := (key == "ANY" || key == "SOME" || key == "ALL") && a.Ahead(1).Key == "("; {
	case !quantified:
		a.term()
	case a.queryAhead(1):
		a.need(key)
		a.parenthesized(a.query)
	case key == "ALL":
		a.Fail(a.Peek().Unsupported("ALL over a list"))
	default:
		a.Next()
		a.carry(AnyElement, func() { a.unwrapped(a.expression) })
	}
}

// test copies the forms of IS.
func (a *adapter) test() {
	switch {
	case a.swap("<=>", "IS", "NOT", "DISTINCT", "FROM"):
		a.term()
	case a.swap("<=>", "IS", "DISTINCT", "FROM"):
		a.carry(Differs, a.term)
	default:
		a.need("IS")
		a.pass("NOT")
		a.emit(a.ExpectOneOf("NULL", "TRUE", "FALSE", "UNKNOWN"))
	}
}

func (a *adapter) negatablePredicate() {
	switch {
	case a.pass("BETWEEN"):
		if a.Sees("SYMMETRIC") {
			a.Fail(a.Peek().Unsupported("BETWEEN SYMMETRIC"))
		}
		a.term()
		a.need("AND")
		a.term()
	case a.pass("IN"):
		a.candidates()
	case a.passOneOf("LIKE", "ILIKE", "REGEXP", "RLIKE"):
		a.carry(Pattern, func() {
			if a.term(); a.swap(",", "ESCAPE") {
				a.term()
			}
		})
	default:
		a.Unexpected("BETWEEN, IN or LIKE")
	}
}

// candidates copies the right side of IN.
func (a *adapter) candidates() {
	switch {
	case a.Peek().Kind == lex.Parameter:
		a.emit("(")
		a.leaf()
		a.emit(")")
	case a.Sees("(", ")"):
		a.parenthesized(func() { a.mark(Empty) })
	default:
		a.group()
	}
}

// term copies operands with the arithmetic and concatenation between them.
func (a *adapter) term() {
	for a.operand(); a.passOneOf("+", "-", "*", "/", "%") || a.swap("|", "||"); a.operand() {
		a.countOperator()
	}
}

// operand copies a primary with its signs and its casts.
func (a *adapter) operand() {
	for a.passOneOf("+", "-") {
		a.countOperator()
	}
	start := len(a.pieces)
	a.primary()
	a.postfixCasts(start)
}

func (a *adapter) postfixCasts(start int) {
	if a.swap(",", "::") {
		a.prefix(start, Cast.opening())
		a.dataType()
		a.emit(")")
		a.nest(func() { a.postfixCasts(start) })
	}
}

func (a *adapter) primary() {
	a.refusePhrase()
	next := a.Peek()
	switch {
	case next.IsLiteral(), next.Kind == lex.Parameter, next.Key == "NULL", next.Key == "TRUE", next.Key == "FALSE":
		a.leaf()
	case a.Accept("(", ")"):
		a.mark(Empty)
	case next.Key == "(":
		a.group()
	case a.pass("CASE"):
		a.nest(a.caseBody)
	case a.pass("EXISTS"):
		a.parenthesized(a.query)
	case !next.IsName() || reserved[next.Key]:
		a.Unexpected("an expression")
	case a.seesInterval():
		a.interval()
	case a.seesTypedLiteral():
		a.typedLiteral()
	case a.Ahead(1).Key == "(":
		a.call()
	default:
		a.dottedName(2)
	}
}

// group copies parentheses around a query or around expressions.
func (a *adapter) group() {
	if a.queryAhead(0) {
		a.parenthesized(a.query)
	} else {
		a.parenthesized(a.expressions)
	}
}

func (a *adapter) caseBody() {
	if !a.Sees("WHEN") {
		a.expression()
	}
	for a.need("WHEN"); ; {
		a.expression()
		a.need("THEN")
		a.expression()
		if !a.pass("WHEN") {
			break
		}
	}
	if a.pass("ELSE") {
		a.expression()
	}
	a.need("END")
}

// dataType copies a type, which the tree remembers by its first token.
func (a *adapter) dataType() {
	index := a.Index()
	a.tree.types[index] = ReadType(a.Cursor)
	a.emitLeaf(index)
}
