package syntax

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/troupe-db/troupe/planner/sql/lex"
	"github.com/troupe-db/troupe/schema"
)

var (
	namedValues = map[string]schema.Value{
		"TRUE": schema.BoolValue(true), "FALSE": schema.BoolValue(false), "NULL": {}, "NIL": {}, "UNDEFINED": schema.Undefined(),
	}
	typedTexts = map[string]schema.Kind{"CHAR": schema.Varchar, "DATE": schema.Date, "TIME": schema.Time, "TIMESTAMP": schema.Timestamp}
)

// literal returns nil if none comes next.
func (p *parser) literal() *Node {
	at := p.Peek()
	if value, ok := namedValues[at.Key]; ok {
		return &Node{At: p.Next(), Value: value}
	}
	switch kind, typed := typedTexts[at.Key]; {
	case at.Kind == lex.String:
		return &Node{At: p.Next(), Value: schema.StringValue(at.Text)}
	case at.Kind == lex.Number:
		return p.number("")
	case typed && p.Ahead(1).Kind == lex.String:
		p.Next()
		text := p.Next()
		value, err := schema.Convert(schema.StringValue(text.Text), schema.TypeOf(kind))
		if kind == schema.Varchar && utf8.RuneCountInString(text.Text) != 1 {
			err = schema.Errorf(schema.CodeBadValue, "a CHAR is one character")
		}
		p.Fail(text.Blame(err))
		return &Node{At: at, Value: value}
	default:
		return nil
	}
}

func (p *parser) number(sign string) *Node {
	at := p.Next()
	value, err := parseNumber(sign + strings.ToUpper(at.Text))
	if errors.Is(err, strconv.ErrRange) {
		p.Fail(at.Errorf(schema.CodeOutOfRange, "%.40s is out of range", at.Text))
	} else if err != nil {
		p.Fail(at.Errorf(schema.CodeSyntax, "%.40s is not a number", at.Text))
	}
	return &Node{At: at, Value: value}
}

func parseNumber(text string) (schema.Value, error) {
	digits, long := strings.CutSuffix(text, "L")
	switch {
	case strings.HasSuffix(text, "F"):
		f, err := strconv.ParseFloat(strings.TrimSuffix(text, "F"), 32)
		return schema.RealValue(float32(f)), err
	case !long && strings.ContainsAny(text, ".ED"):
		f, err := strconv.ParseFloat(strings.TrimSuffix(text, "D"), 64)
		return schema.FloatValue(f), err
	}
	n, err := strconv.ParseInt(digits, 10, 64)
	if long || n < math.MinInt32 || n > math.MaxInt32 {
		return schema.IntValue(n), err
	}
	return schema.NumberValue(schema.Int, n), err
}
