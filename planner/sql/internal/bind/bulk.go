package bind

import (
	"errors"
	"slices"

	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/planner/logical"
	"github.com/troupe-db/troupe/planner/sql/internal/dialect"
	"github.com/troupe-db/troupe/planner/sql/internal/names"
	"github.com/troupe-db/troupe/planner/sql/lex"
	"github.com/troupe-db/troupe/schema"
)

// bulkValues is the size below which a statement is likely to come again with the very same types.
const bulkValues = 100

var errNotPlain = errors.New("the rows cannot become lists")

// plainRows are rows of VALUES that hold nothing but literals and parameters.
type plainRows struct {
	// columns has the values of each column, not yet converted to its type.
	columns [][]schema.Value
	bytes   int
}

// Bulk binds a long INSERT or MERGE of plain rows for one run with the given arguments. The rows reach
// neither the parser nor the optimizer: each column becomes one list.
//
// A cached plan is cheaper still, but a NULL or another scale in any one place misses it.
// So if the plan could be cached, rows whose types all agree are left to [Statement].
//
// It returns nil for any other statement and for any fault. [Statement] then binds the source, and words the error.
func Bulk(source *lex.Source, namespace names.Namespace, parameters []schema.Type, arguments []schema.Value, cacheable bool) *Result {
	c := source.Cursor()
	if c.AcceptOneOf("INSERT", "MERGE", "REPLACE") == "" {
		return nil
	}
	for !c.Accept("VALUES") {
		if passed := c.Next(); passed.Kind == lex.End || passed.Key == "SELECT" || passed.Key == "WITH" {
			return nil
		}
	}
	rows := &plainRows{}
	rows.read(c, arguments)
	afterFirst := c.Index()
	for c.Accept(",") {
		rows.read(c, arguments)
	}
	if c.Err() != nil || c.Peek().Kind != lex.End && !c.Sees("ON") {
		return nil
	}
	if len(rows.columns)*len(rows.columns[0]) < bulkValues || cacheable && rows.agreeInTypes() {
		return nil
	}
	abridged := &lex.Source{Text: source.Text, Tokens: slices.Concat(source.Tokens[:afterFirst], source.Tokens[c.Index():])}
	result, _ := bindStatement(abridged, abridged.Cursor(), namespace, parameters, rows)
	return result
}

// read passes one row. It fails the cursor unless the row is plain, and as wide as the first.
func (r *plainRows) read(c *lex.Cursor, arguments []schema.Value) {
	isFirst, width := r.columns == nil, 0
	c.Expect("(")
	c.List(func() {
		if isFirst {
			r.columns = append(r.columns, nil)
		}
		value := plainValue(c, arguments)
		if width < len(r.columns) {
			r.columns[width] = append(r.columns[width], value)
		}
		width, r.bytes = width+1, r.bytes+len(value.Text())
	})
	// The lists travel beside the arguments, which must still fit in one message.
	if c.Expect(")"); width != len(r.columns) || r.bytes > schema.MaxStatementBytes {
		c.Unexpected("a plain row")
	}
}

func (r *plainRows) agreeInTypes() bool {
	return !slices.ContainsFunc(r.columns, func(values []schema.Value) bool {
		return slices.ContainsFunc(values, func(value schema.Value) bool { return value.Type() != values[0].Type() })
	})
}

func plainValue(c *lex.Cursor, arguments []schema.Value) (value schema.Value) {
	var err error
	switch next := c.Peek(); {
	case next.Kind == lex.Parameter:
		value = arguments[c.Next().Index]
	case next.IsLiteral(), next.Key == "NULL", next.Key == "TRUE", next.Key == "FALSE":
		value, err = literalValue(c.Next())
	case next.Key == "-" && c.Ahead(1).Kind == lex.Number:
		c.Next()
		value, err = literalValue(negated(c.Next()))
	case dialect.IsLiteralType(next) && c.Ahead(1).Kind == lex.String:
		typ := dialect.ReadType(c)
		value, err = schema.Cast(schema.StringValue(c.Next().Text), typ)
	default:
		c.Unexpected("a plain value")
	}
	c.Fail(err)
	return value
}

// givenLists is givenValues for plain rows.
func (b *binder) givenLists(rows *plainRows, positions []int) (logical.Node, error) {
	if len(rows.columns) != len(positions) {
		return nil, errNotPlain
	}
	unnest := &logical.Unnest{Input: logical.OneRow()}
	for i, values := range rows.columns {
		column := &b.result.Target.Columns[positions[i]]
		if column.Type.Kind == schema.JSON { // A list cannot tell JSON's null from SQL's.
			return nil, errNotPlain
		}
		for row, value := range values {
			var err error
			if values[row], err = schema.Convert(value, column.Type); err != nil {
				return nil, err
			}
		}
		unnest.Lists = append(unnest.Lists, expr.Constant(schema.ListValue(values)))
		unnest.Columns = append(unnest.Columns, b.columns.New(column.Name, column.Type))
	}
	return unnest, nil
}
