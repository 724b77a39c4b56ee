package syntax

import (
	"github.com/troupe-db/troupe/planner/sql/lex"
	"github.com/troupe-db/troupe/schema"
)

// Statement is a whole text.
type Statement struct {
	// Query is nil if the text only imports.
	Query                   *Node
	Explain, Analyze, Trace bool
	// Hints names the indexes to prefer.
	Hints []string
	// Parameters is the number of arguments that it takes.
	Parameters int
}

// Kind is the sort of a node.
type Kind uint8

// The kinds of node, with what their Name and Args hold.
const (
	Literal   Kind = iota // Only a Value.
	Parameter             // The token has its index.
	Name                  // A variable, or an attribute of one.
	Region                // Its name, without the slash.
	Attribute             // A name; the object.
	Method                // A name; the receiver, then the arguments.
	Function              // A name; the arguments, of which COUNT(*) has none.
	Index                 // The collection, then the keys, of which m[*] has none.
	Operator              // The operator in upper case; the operands. AND and OR have two or more.
	Query                 // Only a Select.
)

// Node is an expression.
type Node struct {
	Kind Kind
	// At is where errors point.
	At     lex.Token
	Name   string
	Args   []*Node
	Value  schema.Value
	Select *Select
	// Distinct is set in an aggregate.
	Distinct bool
}

// Select is a query block.
type Select struct {
	Distinct bool
	// Projections is empty for *.
	Projections []Named
	From        []Named
	// Where, Having and Limit may be nil.
	Where, Having, Limit *Node
	GroupBy              []*Node
	OrderBy              []Order
}

// Named is a projection or an iterator, with its label or variable if it has one.
type Named struct {
	*Node
	Label string
}

// Order is one key of ORDER BY.
type Order struct {
	*Node
	Descending bool
}
