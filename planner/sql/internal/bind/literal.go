package bind

import (
	"strconv"
	"strings"

	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/planner/sql/lex"
	"github.com/troupe-db/troupe/schema"
)

func (b *binder) leaf(token lex.Token) (expr.Expr, error) {
	if token.Kind != lex.Parameter {
		value, err := Value(token)
		return expr.Constant(value), err
	}
	if token.Index >= len(b.parameters) {
		return nil, token.Errorf(schema.CodeSyntax, "a definition cannot have parameters")
	}
	return &expr.Parameter{Index: token.Index, Typ: b.parameters[token.Index]}, nil
}

// Value reads a number, a string, bytes, TRUE, FALSE or NULL.
func Value(token lex.Token) (schema.Value, error) {
	value, err := literalValue(token)
	return value, token.Blame(err)
}

func literalValue(token lex.Token) (schema.Value, error) {
	switch {
	case token.Kind == lex.String:
		// The token is a slice of the whole statement, which a stored value must not keep alive.
		return schema.StringValue(strings.Clone(token.Text)), nil
	case token.Kind == lex.Bytes:
		return schema.BytesValue(schema.Binary, []byte(token.Text)), nil
	case token.Key == "NULL":
		return schema.Value{}, nil
	case token.Kind == lex.Word:
		return schema.BoolValue(token.Key == "TRUE"), nil
	case !strings.ContainsAny(token.Text, "eE"):
		return schema.ParseExact(token.Text)
	}
	number, err := strconv.ParseFloat(token.Text, 64)
	if err != nil {
		return schema.Value{}, schema.Errorf(schema.CodeOutOfRange, "the number is out of range for DOUBLE")
	}
	return schema.FloatValue(number), nil
}

// negated makes a minus part of a number, since the least BIGINT has no positive twin.
func negated(number lex.Token) lex.Token {
	number.Text = "-" + number.Text
	return number
}

func null() expr.Expr { return expr.Constant(schema.Value{}) }

func text(s string) expr.Expr { return expr.Constant(schema.StringValue(s)) }

func integer(n int64) expr.Expr { return expr.Constant(schema.IntValue(n)) }

// failEarly passes on a conversion, unless it is of a literal and fails. Then the error can still be given a position.
func failEarly(converted expr.Expr, err error) (expr.Expr, error) {
	if call, ok := converted.(*expr.Call); ok && (call.Op == expr.OpCast || call.Op == expr.OpAssign) {
		if _, ofLiteral := call.Args[0].(*expr.Literal); ofLiteral {
			_, err = expr.Evaluate(call, &expr.Env{})
		}
	}
	return converted, err
}
