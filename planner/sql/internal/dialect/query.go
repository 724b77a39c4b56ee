package dialect

import (
	"strconv"

	"github.com/troupe-db/troupe/planner/sql/lex"
	"github.com/troupe-db/troupe/schema"
)

// afterQuery holds the keys that show a pair of parentheses before them to be part of a longer query.
var afterQuery = words("UNION INTERSECT EXCEPT MINUS ORDER LIMIT OFFSET FETCH )")

// queryAhead reports whether a parenthesis lies a distance ahead and holds a
// query. In ((SELECT 1) UNION SELECT 2) it does, in ((SELECT 1) + 2) it does not.
func (a *adapter) queryAhead(distance int) bool {
	if a.Ahead(distance).Key != "(" {
		return false
	}
	tokens, opening := a.tree.source.Tokens, a.Index()+distance
	for range schema.MaxNesting {
		opening++
		switch tokens[opening].Key {
		case "SELECT", "WITH":
			return true
		case "VALUES":
			return tokens[opening+1].Key == "(" && !a.upserting || tokens[opening+1].Key == "ROW"
		case "(":
			closing, closed := a.closings[opening]
			if !closed || !afterQuery[tokens[closing+1].Key] {
				return false
			}
		default:
			return false
		}
	}
	return false
}

// matchParentheses finds the end of each parenthesis that directly follows another.
func matchParentheses(tokens []lex.Token) map[int]int {
	closings := map[int]int{}
	var open []int
	for i, token := range tokens {
		if token.Key == "(" {
			open = append(open, i)
		} else if last := len(open) - 1; token.Key == ")" && last >= 0 {
			if opening := open[last]; opening > 0 && tokens[opening-1].Key == "(" {
				closings[opening] = i
			}
			open = open[:last]
		}
	}
	return closings
}

func (a *adapter) query() {
	a.with()
	a.queryBody()
}

func (a *adapter) with() {
	if !a.pass("WITH") {
		return
	}
	a.pass("RECURSIVE")
	a.list(func() {
		if a.name(); a.Sees("(") {
			a.nameList()
		}
		a.need("AS")
		_ = a.Accept("MATERIALIZED") || a.Accept("NOT", "MATERIALIZED")
		a.parenthesized(a.query)
	})
	ahead := 0
	for a.Ahead(ahead).Key == "(" {
		ahead++
	}
	if a.Ahead(ahead).Key == "WITH" { // TiDB would drop the inner one.
		a.Fail(a.Ahead(ahead).Unsupported("WITH directly inside WITH"))
	}
}

func (a *adapter) nameList() { a.parenthesized(func() { a.items(a.name) }) }

func (a *adapter) queryBody() {
	for a.block(); a.passOneOf("UNION", "INTERSECT", "EXCEPT") || a.swap("EXCEPT", "MINUS"); a.block() {
		a.passOneOf("ALL", "DISTINCT")
	}
	a.orderBy()
	a.paging()
	a.pass("FOR", "UPDATE")
	a.refusePhrase()
}

// block copies one operand of a set operation.
func (a *adapter) block() {
	a.countRelation()
	switch {
	case a.Sees("("):
		a.parenthesized(a.query)
	case a.pass("VALUES"):
		a.list(a.row)
	case a.pass("SELECT"):
		a.selectList()
		a.selectClauses()
	default:
		a.Unexpected("SELECT or VALUES")
	}
}

func (a *adapter) row() {
	a.Accept("ROW")
	a.emit("ROW")
	a.parenthesized(a.expressions)
}

func (a *adapter) selectList() {
	top := a.withhold(a.top)
	a.refusePhrase()
	a.passOneOf("DISTINCT", "ALL")
	if a.pieces = append(a.pieces, top...); len(top) == 0 {
		a.top()
	}
	a.items(a.selectItem)
}

func (a *adapter) top() {
	if count := a.Ahead(1).Kind; (count == lex.Number || count == lex.Parameter) && a.Accept("TOP") {
		a.carry(Top, a.leaf)
		a.emit(",")
	}
}

// selectItem copies one item of a select list. An item without an alias gets
// its own text for one, in a token that is no name.
func (a *adapter) selectItem() {
	if a.Ahead(1).Key == "." && (a.Ahead(2).Key == "*" || a.Ahead(3).Key == "." && a.Ahead(4).Key == "*") {
		for a.Peek().IsName() {
			a.anyName()
			a.need(".")
		}
	}
	if a.pass("*") {
		return
	}
	first := a.Peek()
	a.expression()
	switch {
	case a.Sees("AS") && a.Ahead(1).Kind == lex.String:
		a.need("AS")
		alias := a.Next()
		a.emitName(a.invent(lex.QuotedName, alias.Text, alias))
	case !a.alias():
		a.emit("AS")
		a.emitName(a.invent(lex.String, a.Since(first), first))
	}
}

func (a *adapter) selectClauses() {
	if a.pass("FROM") {
		a.list(a.joinedTables)
	}
	a.where()
	if a.pass("GROUP", "BY") {
		a.items(a.groupingItem)
		a.pass("WITH", "ROLLUP")
	}
	if a.pass("HAVING") {
		a.expression()
	}
	if a.pass("WINDOW") {
		a.items(func() { a.name(); a.need("AS"); a.window() })
	}
}

func (a *adapter) where() {
	if a.pass("WHERE") {
		a.expression()
	}
}

func (a *adapter) groupingItem() {
	if a.Accept("GROUPING", "SETS") {
		a.carry(GroupingSets, func() { a.unwrapped(func() { a.items(a.groupingItem) }) })
	} else {
		a.expression()
	}
}

func (a *adapter) orderBy() {
	if a.pass("ORDER", "BY") {
		a.items(a.sortKey)
	}
}

func (a *adapter) sortKey() {
	start := len(a.pieces)
	a.expression()
	direction := a.AcceptOneOf("ASC", "DESC")
	if a.Accept("NULLS") {
		carrier := NullsFirst
		if a.ExpectOneOf("FIRST", "LAST") == "LAST" {
			carrier = NullsLast
		}
		a.prefix(start, carrier.opening())
		a.emit(")")
	}
	a.emit(direction)
}

// paging copies LIMIT, OFFSET and FETCH, in any of their spellings, as LIMIT count [OFFSET skipped].
func (a *adapter) paging() {
	first := a.Peek()
	var count, skipped string
	for {
		switch {
		case count == "" && a.Accept("LIMIT"):
			if count = a.rowCount(); skipped == "" && a.Accept(",") {
				skipped, count = count, a.rowCount()
			}
		case count == "" && a.Accept("FETCH"):
			count = a.fetch()
		case skipped == "" && a.Accept("OFFSET"):
			skipped = a.rowCount()
			a.AcceptOneOf("ROWS", "ROW")
		case count == "" && skipped != "":
			count = strconv.Itoa(a.invent(lex.Word, "NULL", first))
		case skipped != "":
			a.emit("LIMIT " + count + " OFFSET " + skipped)
			return
		case count != "":
			a.emit("LIMIT " + count)
			return
		default:
			return
		}
	}
}

func (a *adapter) fetch() (count string) {
	a.ExpectOneOf("FIRST", "NEXT")
	if a.Sees("ROW") || a.Sees("ROWS") {
		count = strconv.Itoa(a.invent(lex.Number, "1", a.Peek()))
	} else {
		count = a.rowCount()
	}
	a.ExpectOneOf("ROWS", "ROW")
	a.refusePhrase()
	a.Expect("ONLY")
	return count
}

// rowCount passes a number of rows and returns the leaf that stands for it.
func (a *adapter) rowCount() string {
	index, next := a.Index(), a.Peek()
	switch {
	case next.Key == "-" && a.Ahead(1).Kind == lex.Number:
		a.Next()
		index = a.invent(lex.Number, "-"+a.Peek().Text, next)
	case next.Key == "ALL":
		index = a.invent(lex.Word, "NULL", next)
	case next.Kind != lex.Number && next.Kind != lex.Parameter && next.Key != "NULL":
		a.Unexpected("a number or a parameter")
	}
	a.Next()
	return strconv.Itoa(index)
}
