package dialect

import "github.com/troupe-db/troupe/planner/sql/lex"

// joinedTables copies a table and the joins that follow it. CROSS and NATURAL
// joins are given a carrier for a condition: MySQL lets a join without one
// swallow the next, which changes the meaning of an outer join.
func (a *adapter) joinedTables() {
	a.table()
	for {
		a.refusePhrase()
		switch {
		case a.swap("JOIN", "CROSS", "JOIN"):
			a.tableOn(Cross)
		case a.Accept("NATURAL"):
			if !a.joinOperator() {
				a.Unexpected("JOIN")
			}
			a.tableOn(Natural)
		case a.joinOperator():
			a.table()
		case a.Sees("ON", "DUPLICATE", "KEY"), a.Sees("ON", "CONFLICT"):
			return
		case a.pass("ON"):
			a.expression()
		case a.pass("USING"):
			a.nameList()
		default:
			return
		}
	}
}

// tableOn copies the right side of a join whose condition is a carrier, unless the user adds one to a cross join.
func (a *adapter) tableOn(condition Carrier) {
	a.table()
	if condition == Natural || !a.Sees("ON") || a.Sees("ON", "DUPLICATE", "KEY") {
		a.emit("ON")
		a.mark(condition)
	}
}

func (a *adapter) joinOperator() bool {
	switch side := a.AcceptOneOf("INNER", "LEFT", "RIGHT", "FULL"); side {
	case "":
		return a.pass("JOIN")
	case "INNER":
		a.need("JOIN")
	case "FULL":
		a.Accept("OUTER")
		a.Expect("JOIN")
		a.emit("STRAIGHT_JOIN")
	default:
		a.emit(side)
		a.Accept("OUTER")
		a.need("JOIN")
	}
	return true
}

func (a *adapter) table() {
	a.countRelation()
	switch {
	case a.Sees("LATERAL", "("):
		a.need("LATERAL")
		a.parenthesized(a.query)
		a.requiredAlias()
	case a.Accept("UNNEST", "("), a.Accept("LATERAL", "UNNEST", "("):
		a.emit("LATERAL (SELECT")
		a.carry(Elements, func() { a.nest(func() { a.list(a.expression) }) })
		a.need(")")
		a.requiredAlias()
	case a.queryAhead(0):
		a.parenthesized(a.query)
		a.tableAlias()
	case a.Sees("("):
		a.parenthesized(func() { a.list(a.joinedTables) })
	case a.Sees("TABLE", "("):
		a.lists(Lists)
	case a.Sees("TABLE_DISTINCT", "("):
		a.lists(DistinctLists)
	case a.Peek().IsName() && a.Ahead(1).Key == "(":
		a.Fail(a.Peek().Unsupported("the table function " + a.Peek().Text))
	default:
		a.namedTable()
	}
}

func (a *adapter) namedTable() {
	a.dottedName(1)
	a.tableAlias()
	for a.Ahead(1).Key == "INDEX" && a.passOneOf("USE", "FORCE", "IGNORE") {
		a.need("INDEX")
		a.parenthesized(func() {
			if !a.Sees(")") {
				a.list(a.name)
			}
		})
	}
}

// tableAlias copies an optional alias. The tree keeps the column names that follow it.
func (a *adapter) tableAlias() bool {
	if !a.alias() {
		return false
	}
	if alias := a.Index() - 1; a.Accept("(") {
		a.List(func() { a.tree.columnNames[alias] = append(a.tree.columnNames[alias], a.Name()) })
		a.Expect(")")
	}
	return true
}

// requiredAlias invents an alias if there is none, since MySQL wants one.
func (a *adapter) requiredAlias() {
	if first := a.Peek(); !a.tableAlias() {
		a.emitName(a.invent(lex.QuotedName, "", first))
	}
}

// lists copies TABLE(id INT = ?, ...) as a derived table.
func (a *adapter) lists(carrier Carrier) {
	a.Next()
	a.emit("(SELECT")
	column := func() {
		a.name()
		a.emit(",")
		a.dataType()
		a.Expect("=")
		a.emit(",")
		a.term()
	}
	a.carry(carrier, func() { a.unwrapped(func() { a.list(column) }) })
	a.emit(")")
	a.tableAlias()
}
