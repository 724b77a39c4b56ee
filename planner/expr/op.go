package expr

// Op names an operator or function. A function's is its name in upper case.
type Op string

// The operators, and the functions that planners look for.
const (
	OpAnd Op = "AND" // Two arguments or more.
	OpOr  Op = "OR"  // Two arguments or more.
	OpNot Op = "NOT"

	OpEqual        Op = "="
	OpNotEqual     Op = "<>"
	OpLess         Op = "<"
	OpLessEqual    Op = "<="
	OpGreater      Op = ">"
	OpGreaterEqual Op = ">="
	OpNotDistinct  Op = "IS NOT DISTINCT FROM"
	OpIsNull       Op = "IS NULL"
	OpIn           Op = "IN"      // (x, item...)
	OpInList       Op = "IN LIST" // (x, list), where the list is one value, usually a parameter.
	OpLike         Op = "LIKE"    // (text, pattern[, escape]). An empty escape means none; the default is a backslash.

	OpAdd      Op = "+"
	OpSubtract Op = "-"
	OpMultiply Op = "*"
	OpDivide   Op = "/"
	OpModulo   Op = "%"
	OpNegate   Op = "unary -"
	OpConcat   Op = "||"

	OpCase     Op = "CASE WHEN" // (condition, value, ..., else)
	OpCoalesce Op = "COALESCE"

	OpCast      Op = "CAST AS"    // (x), to the call's type, rounding if need be. Build it with [Cast].
	OpAssign    Op = "ASSIGN AS"  // (x[, column name]), to the call's type, or an error if it does not fit. Build it with [Assign].
	OpSingleRow Op = "SINGLE ROW" // (count, value): the value, or an error if count exceeds 1.
)

// IsComparison reports whether op is one of =, <>, <, <=, > and >=.
func (op Op) IsComparison() bool { return op.Negated() != "" }

// Negated returns the comparison that is true where op is false, or "" if op is no comparison.
func (op Op) Negated() Op {
	switch op {
	case OpEqual:
		return OpNotEqual
	case OpNotEqual:
		return OpEqual
	case OpLess:
		return OpGreaterEqual
	case OpLessEqual:
		return OpGreater
	case OpGreater:
		return OpLessEqual
	case OpGreaterEqual:
		return OpLess
	default:
		return ""
	}
}

// Mirrored returns the comparison that gives the same answer as op once its operands are swapped.
func (op Op) Mirrored() Op {
	switch op {
	case OpLess:
		return OpGreater
	case OpLessEqual:
		return OpGreaterEqual
	case OpGreater:
		return OpLess
	case OpGreaterEqual:
		return OpLessEqual
	default:
		return op
	}
}
