package sql

import (
	"cmp"
	"slices"

	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/planner/sql/internal/bind"
	"github.com/troupe-db/troupe/planner/sql/internal/ddl"
	"github.com/troupe-db/troupe/planner/sql/internal/dialect"
	"github.com/troupe-db/troupe/planner/sql/internal/names"
	"github.com/troupe-db/troupe/planner/sql/lex"
	"github.com/troupe-db/troupe/schema"
)

// Context is what a statement is bound against.
type Context struct {
	Catalog *schema.Catalog
	// Schema is the current schema; empty means PUBLIC.
	Schema string
	// System holds the definitions of the views in schema SYS.
	System []*schema.Table
	// Functions are those that the user has registered.
	Functions schema.Functions
	// Parameters has the type of each argument. A list is JSON.
	Parameters []schema.Type
	// Once allows a [Write] that is good for one run only, with the Arguments.
	Once      bool
	Arguments []schema.Value
}

// Bind reads one statement. Its errors are of type *schema.Error, and point into the text.
func Bind(text string, context Context) (Statement, error) {
	source, err := lex.Scan(text)
	if err != nil {
		return nil, err
	}
	return bindSource(source, context, nil, false)
}

// bindSource binds a source in which the given literals have become further parameters.
func bindSource(source *lex.Source, context Context, literals []schema.Value, cacheable bool) (Statement, error) {
	if err := checkParameters(source, context.Parameters); err != nil {
		return nil, err
	}
	r := &reader{
		Cursor: source.Cursor(), source: source,
		namespace: names.Namespace{
			Catalog: context.Catalog, Schema: cmp.Or(context.Schema, schema.PublicSchema), System: context.System, Functions: context.Functions,
		},
		parameters: slices.Clone(context.Parameters),
	}
	for _, literal := range literals {
		r.parameters = append(r.parameters, literal.Type())
	}
	if context.Once {
		if bound := bind.Bulk(source, r.namespace, r.parameters, slices.Concat(context.Arguments, literals), cacheable); bound != nil {
			return &Write{Kind: bound.Kind, Table: bound.Target, Plan: bound.Plan, once: true}, nil
		}
	}
	statement := r.statement()
	if err := r.ExpectEnd(); err != nil {
		return nil, err
	}
	return statement, nil
}

func checkParameters(source *lex.Source, parameters []schema.Type) error {
	if given := len(parameters); given != source.Parameters {
		return schema.Errorf(schema.CodeParameterCount, "the number of arguments is %d, but the statement takes %d", given, source.Parameters)
	}
	return nil
}

// reader reads one statement. What it returns is void once its cursor has failed.
type reader struct {
	*lex.Cursor
	source     *lex.Source
	namespace  names.Namespace
	parameters []schema.Type
}

// isPlanned reports whether a statement that starts with a key is a query or a write.
func isPlanned(key string) bool {
	switch key {
	case "SELECT", "VALUES", "WITH", "(", "INSERT", "MERGE", "REPLACE", "UPDATE", "DELETE", "TRUNCATE":
		return true
	default:
		return false
	}
}

func (r *reader) statement() Statement {
	switch key := r.Peek().Key; {
	case isPlanned(key):
		return r.planned()
	case r.seesUserStatement():
		return r.changeUser()
	case key == "CREATE" || key == "ALTER" || key == "DROP":
		edit, fill, err := ddl.Read(r.source, r.Cursor, r.namespace, r.parameters)
		r.Fail(err)
		return &Define{Edit: edit, Fill: fill}
	case r.Accept("EXPLAIN"):
		analyze := r.Accept("ANALYZE")
		if r.Accept("PLAN", "FOR"); !isPlanned(r.Peek().Key) {
			r.Unexpected("a query or a write")
		}
		return &Explain{Statement: r.planned(), Analyze: analyze}
	default:
		return r.command()
	}
}

func (r *reader) planned() Statement {
	truncate := r.Sees("TRUNCATE")
	bound, err := bind.Statement(r.source, r.Cursor, r.namespace, r.parameters)
	if r.Fail(err); err != nil {
		return nil
	}
	if bound.Target != nil {
		return &Write{Kind: bound.Kind, Table: bound.Target, Plan: bound.Plan, Truncate: truncate}
	}
	return &Query{Plan: bound.Plan, Columns: bound.Columns, ForUpdate: bound.ForUpdate}
}

// ReservedWords lists the words that must be quoted to serve as names.
func ReservedWords() []string { return dialect.ReservedWords() }

// Default binds the value that a column gets when a new row names none: NULL unless it has a DEFAULT.
func Default(column *schema.Column) (expr.Expr, error) { return bind.Default(column) }

// Condition binds a condition on one stored row, hidden columns included. The id of each column in it is its position.
func Condition(table *schema.Table, text string, parameters []schema.Type) (expr.Expr, error) {
	source, err := lex.Scan(text)
	if err != nil {
		return nil, err
	}
	if err := checkParameters(source, parameters); err != nil {
		return nil, err
	}
	return bind.Filter(source, table, parameters)
}

// Checks binds the conditions of table.Checks, in their order. The id of each column in them is its position.
func Checks(table *schema.Table) ([]expr.Expr, error) {
	conditions := make([]expr.Expr, len(table.Checks))
	for i, check := range table.Checks {
		var err error
		if conditions[i], err = bind.Check(table, check.Condition); err != nil {
			return nil, err
		}
	}
	return conditions, nil
}
