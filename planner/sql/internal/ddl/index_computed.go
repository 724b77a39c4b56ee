package ddl

import (
	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/planner/formula"
	"github.com/troupe-db/troupe/planner/oql"
	"github.com/troupe-db/troupe/planner/sql/internal/bind"
	"github.com/troupe-db/troupe/planner/sql/lex"
	"github.com/troupe-db/troupe/schema"
)

// indexKinds maps the word before INDEX to the kind of an index on an expression.
var indexKinds = map[string]schema.IndexKind{"": schema.RangeIndex, "HASH": schema.HashIndex, "KEY": schema.KeyIndex}

// seesExpression tells "(lower(name))" from "(name DESC, age)".
func (r *reader) seesExpression() bool {
	switch r.Ahead(2).Key {
	case ",", ")", "ASC", "DESC":
		return false
	default:
		return true
	}
}

// expressionIndex reads "(expression)", in SQL.
func (t *tableReader) expressionIndex(name lex.Token, sort string) {
	t.Expect("(")
	first := t.Peek()
	key, err := bind.IndexedAt(t.source, t.Cursor, t.table)
	if t.Fail(err); t.Sees(",") {
		t.Fail(t.Peek().Unsupported("an index with more than an expression in it, or a hash or key index on several columns,"))
	}
	index := schema.Index{Expression: t.Since(first)}
	if t.Expect(")"); t.Err() == nil {
		t.addComputedIndex(name, first, sort, index, &formula.Formula{Keys: []expr.Expr{key}})
	}
}

// regionIndex reads "/region alias, iterators (expression)", in OQL. The expression is in the last parentheses.
func (r *reader) regionIndex(name lex.Token, sort string, ifAbsent bool) {
	var index schema.Index
	start := r.Peek()
	for r.Peek().Kind != lex.End && !r.seesNextIndex() {
		if from := r.Since(start); r.Accept("(") {
			index.From, index.Expression = from, skipToClose(r.Cursor)
		} else {
			index.Expression = ""
			r.Next()
		}
	}
	if index.Expression == "" {
		r.Unexpected("an expression in parentheses")
		return
	}
	table, f, err := oql.BindIndex(oql.Context{Catalog: r.namespace.Catalog, Schema: r.namespace.Schema}, index.From, index.Expression)
	if err != nil { // Its position is one in a part of the statement.
		r.refuse(start, schema.CodeOf(err), "%s", schema.AsError(err).Message)
		return
	}
	if t := r.indexAdder(table, name, ifAbsent); t != nil {
		t.addComputedIndex(name, start, sort, index, f)
	}
}

func (t *tableReader) addComputedIndex(name, at lex.Token, sort string, index schema.Index, f *formula.Formula) {
	single := len(f.Lists) == 0 && len(f.Keys) == 1
	var column *expr.Column
	if single {
		column, _ = f.Keys[0].(*expr.Column)
	}
	switch {
	case column != nil && (sort == "" || sort == "UNIQUE"): // It can then serve joins and ORDER BY too.
		index = schema.Index{Unique: sort == "UNIQUE", Columns: []schema.IndexColumn{{Column: t.table.Columns[column.ID].ID}}}
	case sort == "UNIQUE":
		t.Fail(at.Unsupported("a unique index on an expression"))
	case sort == "KEY" && (!single || len(t.table.Key) > 1):
		t.refuse(at, schema.CodeBadDefinition, "a key index needs one value for each row, and a primary key of one column")
	default:
		index.Kind = indexKinds[sort]
		t.Fail(at.Blame(f.Store(t.table, &index)))
	}
	t.nameAndAdd(name, at, index)
}
