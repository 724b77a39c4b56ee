package mysql

import (
	"slices"

	"github.com/troupe-db/troupe/planner/sql/lex"
	"github.com/troupe-db/troupe/schema"
)

// set runs what follows SET.
func (c *connection) set(r *lex.Cursor) error {
	var assignments []assignment
	r.List(func() { assignments = append(assignments, readAssignment(r)) })
	if err := r.ExpectEnd(); err != nil {
		return err
	}
	for _, a := range assignments {
		if err := c.assign(a); err != nil {
			return err
		}
	}
	return nil
}

// assignment is a variable's name, and its new value as SQL.
type assignment struct{ name, value string }

func readAssignment(r *lex.Cursor) assignment {
	r.Unsupported = map[string]string{"@": "a user variable"}
	if r.Sees("GLOBAL") {
		r.Fail(r.Peek().Unsupported("SET GLOBAL"))
	}
	if r.Ahead(1).IsName() && r.Ahead(2).Kind != lex.End { // Else LOCAL is the variable, not a scope.
		r.AcceptOneOf("SESSION", "LOCAL")
	}
	switch {
	case r.Accept("NAMES"), r.Accept("CHARACTER", "SET"):
		characters := nameOrString(r)
		if r.Accept("COLLATE") {
			nameOrString(r)
		}
		return assignment{"character_set_client", literal(schema.StringValue(characters))}
	case r.Accept("TRANSACTION", "READ"):
		return assignment{readOnlyVariable, literal(schema.BoolValue(r.ExpectOneOf("ONLY", "WRITE") == "ONLY"))}
	case r.Accept("TRANSACTION", "ISOLATION", "LEVEL"): // Serializable keeps the promises of every level.
		readExpression(r)
		return assignment{"transaction_isolation", "DEFAULT"}
	}
	spelling := r.Name()
	name, err := findVariable(spelling.Text)
	r.Fail(spelling.Blame(err))
	r.AcceptOneOf("=", ":=", "TO")
	return assignment{name, readExpression(r)}
}

// readExpression passes all up to a comma outside parentheses. A bare word is a string.
func readExpression(r *lex.Cursor) string {
	first, start := r.Peek(), r.Index()
	for depth := 0; r.Peek().Kind != lex.End && (depth > 0 || !r.Sees(",")); {
		depth += nesting(r.Next())
	}
	switch {
	case r.Index() == start:
		r.Unexpected("a value")
		return ""
	case r.Index() > start+1 || !first.IsName() || slices.Contains([]string{"TRUE", "FALSE", "NULL"}, first.Key):
		return r.Since(first)
	case first.Key == "DEFAULT":
		return first.Key
	case first.Key == "ON" || first.Key == "OFF":
		return literal(schema.BoolValue(first.Key == "ON"))
	default:
		return literal(schema.StringValue(first.Text))
	}
}

func (c *connection) assign(a assignment) error {
	known := knownVariables[a.name]
	if known.assign == nil {
		return nil
	}
	value := known.initial
	if a.value != "DEFAULT" {
		rows, err := c.session.query("SELECT (" + a.value + ")")
		if err != nil {
			return err
		} else if len(rows) != 1 {
			return schema.Errorf(schema.CodeBadArgument, "%s is not one value", a.value)
		}
		value = rows[0][0]
	}
	value, err := known.assign(c, value)
	if err == nil {
		c.variables[a.name] = value
	}
	return err
}
