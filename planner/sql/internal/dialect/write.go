package dialect

import "github.com/troupe-db/troupe/planner/sql/lex"

// statement copies a query or a write.
func (a *adapter) statement() {
	a.pieces = make([]piece, 0, len(a.tree.source.Tokens)*5/4+8) // Most tokens make one piece, and a few two.
	a.with()
	if verb := a.AcceptOneOf("INSERT", "MERGE", "REPLACE"); verb != "" {
		if len(a.pieces) > 0 {
			a.Fail(a.Peek().Unsupported("WITH before " + verb + " (put it before the SELECT)"))
		}
		a.insert(verb)
		return
	}
	switch {
	case a.pass("UPDATE"):
		a.namedTable()
		a.need("SET")
		a.list(a.assignment)
		a.chosenRows()
	case a.pass("DELETE"):
		a.need("FROM")
		a.namedTable()
		a.chosenRows()
	case a.swap("DELETE FROM", "TRUNCATE"):
		a.Accept("TABLE")
		a.dottedName(1)
	default:
		a.queryBody()
	}
}

func (a *adapter) insert(verb string) {
	if verb == "INSERT" {
		a.emit("INSERT")
	} else {
		a.emit("REPLACE")
	}
	if next := a.Peek(); next.Key == "IGNORE" || next.Key == "OR" {
		a.Fail(next.Unsupported("INSERT " + next.Key + " (use MERGE or ON DUPLICATE KEY UPDATE)"))
	}
	a.need("INTO")
	a.dottedName(1)
	if a.Sees("(") && !a.queryAhead(0) {
		a.nameList()
	}
	switch next := a.Peek(); {
	case verb == "MERGE" && next.Key == "KEY":
		a.Fail(next.Unsupported("MERGE with KEY (it always matches the primary key)"))
	case verb == "MERGE" && a.seesUsing():
		a.Fail(next.Unsupported("MERGE with USING (use MERGE INTO ... SELECT or ON DUPLICATE KEY UPDATE)"))
	case a.swap("VALUES ()", "DEFAULT", "VALUES"):
	default:
		a.query()
	}
	if verb == "INSERT" && a.pass("ON") {
		a.need("DUPLICATE", "KEY", "UPDATE")
		a.upserting = true
		a.list(a.assignment)
	}
}

// seesUsing looks past the target's alias, if it has one.
func (a *adapter) seesUsing() bool {
	return a.Sees("USING") || a.Ahead(1).Key == "USING" || a.Sees("AS") && a.Ahead(1).Kind != lex.End
}

func (a *adapter) assignment() {
	if a.Sees("(") {
		a.Fail(a.Peek().Unsupported("assigning to several columns at once"))
	}
	a.dottedName(1)
	a.need("=")
	a.expression()
}

// chosenRows copies the clauses that pick the rows of an UPDATE or DELETE.
func (a *adapter) chosenRows() {
	if next := a.Peek(); next.Key == "FROM" || next.Key == "USING" || next.Key == "JOIN" {
		a.Fail(next.Unsupported("a join in UPDATE or DELETE (use a subquery)"))
	}
	a.where()
	a.orderBy()
	a.paging()
}
