package expr_test

import (
	"fmt"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/schema"
)

func TestExpr(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Expressions")
}

// call is an expression yet to be built: an operator or a function's name, and its arguments.
type call []any

// typed is a literal of some type, written as text.
type typed struct {
	kind schema.Kind
	text string
}

func dec(text string) typed       { return typed{schema.Decimal, text} }
func date(text string) typed      { return typed{schema.Date, text} }
func timeOfDay(text string) typed { return typed{schema.Time, text} }
func stamp(text string) typed     { return typed{schema.Timestamp, text} }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func valueOf(term any) schema.Value {
	switch term := term.(type) {
	case nil:
		return schema.Value{}
	case bool:
		return schema.BoolValue(term)
	case int:
		return schema.IntValue(int64(term))
	case float64:
		return schema.FloatValue(term)
	case string:
		return schema.StringValue(term)
	case typed:
		if term.kind == schema.Decimal {
			return schema.DecimalValue(must(schema.ParseExact(term.text)).Decimal())
		}
		return must(schema.Cast(schema.StringValue(term.text), schema.TypeOf(term.kind)))
	case []any:
		elements := make([]schema.Value, len(term))
		for i, element := range term {
			elements[i] = valueOf(element)
		}
		return schema.ListValue(elements)
	default:
		panic(fmt.Sprintf("%v is no value", term))
	}
}

// build makes an expression of a call, of a Go value, or of an expression.
func build(term any) (e expr.Expr, err error) {
	if e, ok := term.(expr.Expr); ok {
		return e, nil
	}
	c, ok := term.(call)
	if !ok {
		return expr.Constant(valueOf(term)), nil
	}
	args := make([]expr.Expr, len(c)-1)
	for i, arg := range c[1:] {
		if args[i], err = build(arg); err != nil {
			return nil, err
		}
	}
	switch head := c[0].(type) {
	case expr.Op:
		return expr.NewCall(head, args...)
	case schema.Type:
		return expr.Cast(args[0], head)
	default:
		return expr.Function(head.(string), args...)
	}
}

func column(id int, t schema.Type) *expr.Column {
	return &expr.Column{ID: expr.ColumnID(id), Name: string(rune('a' + id)), Typ: t}
}
