package dialect

import (
	"strings"

	"github.com/troupe-db/troupe/planner/sql/lex"
)

var (
	literalTypes  = words("DATE TIME TIMESTAMP TIMESTAMPTZ DATETIME UUID JSON DECIMAL")
	intervalUnits = words("YEAR QUARTER MONTH WEEK DAY HOUR MINUTE SECOND MILLISECOND MICROSECOND NANOSECOND")
)

// IsLiteralType reports a word that gives its type to a string behind it, as in DATE '2031-07-09'.
func IsLiteralType(word lex.Token) bool { return literalTypes[word.Key] }

func (a *adapter) seesTypedLiteral() bool {
	second := a.Ahead(1)
	return IsLiteralType(a.Peek()) &&
		(second.Kind == lex.String || (second.Key == "WITH" || second.Key == "WITHOUT") && a.Ahead(2).Key == "TIME")
}

// typedLiteral copies DATE '2031-07-09' and its kin as casts.
func (a *adapter) typedLiteral() {
	a.carry(Cast, func() {
		dataType := a.withhold(a.dataType)
		if a.Peek().Kind != lex.String {
			a.Unexpected("a string")
		}
		a.leaf()
		a.emit(",")
		a.pieces = append(a.pieces, dataType...)
	})
}

// seesInterval tells the keyword from a column of that name.
func (a *adapter) seesInterval() bool {
	if !a.Sees("INTERVAL") {
		return false
	}
	amount := a.Ahead(1)
	if amount.Key == "-" || amount.Key == "+" {
		return isUnit(a.Ahead(3))
	}
	return amount.IsLiteral() || amount.Kind == lex.Parameter || amount.Key == "(" ||
		amount.IsName() && !reserved[amount.Key] && (isUnit(a.Ahead(2)) || a.Ahead(2).Key == "." && isUnit(a.Ahead(4)))
}

func singular(unit string) string { return strings.TrimSuffix(strings.ToUpper(unit), "S") }

func isUnit(token lex.Token) bool { return intervalUnits[singular(token.Key)] }

// interval copies INTERVAL '90' DAY (3), INTERVAL n DAY and INTERVAL '90 days'.
func (a *adapter) interval() {
	keyword := a.Next()
	a.carry(Interval, func() {
		unit := ""
		if parts := strings.Fields(a.Peek().Text); a.Peek().Kind == lex.String && len(parts) == 2 && intervalUnits[singular(parts[1])] {
			a.emitLeaf(a.invent(lex.String, parts[0], a.Next()))
			unit = parts[1]
		} else if a.nest(a.operand); isUnit(a.Peek()) && a.Ahead(1).Key != "TO" {
			unit = a.Next().Key
		} else {
			a.Fail(keyword.Unsupported("an interval that is not one amount of one unit, such as INTERVAL '3' DAY,"))
		}
		if a.Accept("(") {
			a.Count()
			a.Expect(")")
		}
		a.emit(",")
		a.emitLeaf(a.invent(lex.String, singular(unit), keyword))
	})
}
