package oql

import (
	"cmp"
	"encoding/binary"

	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/planner/logical"
	"github.com/troupe-db/troupe/planner/oql/internal/syntax"
	"github.com/troupe-db/troupe/planner/sql/lex"
	"github.com/troupe-db/troupe/schema"
)

// Context is what a query is bound against.
type Context struct {
	Catalog *schema.Catalog
	// Schema is searched for a region that is no cache; empty means PUBLIC.
	Schema    string
	Arguments []schema.Value
	// Functions are the user's own. Each is also a method of its first argument.
	Functions schema.Functions
}

// Query is a bound query.
type Query struct {
	// Plan is nil if the text only imports, which does nothing.
	Plan *logical.Query
	// Names has the name of each column of the plan's output.
	Names                   []string
	Explain, Analyze, Trace bool
	// Reusable says that the plan suits all arguments of the same types and [Signature].
	Reusable bool
}

// Bind reads one query. Its errors are of type *schema.Error, and point into the text.
func Bind(text string, context Context) (*Query, error) {
	statement, err := syntax.Parse(text)
	if err != nil {
		return nil, err
	}
	if given := len(context.Arguments); given != statement.Parameters {
		return nil, schema.Errorf(schema.CodeParameterCount, "the number of arguments is %d, but the query takes %d", given, statement.Parameters)
	}
	query := &Query{Explain: statement.Explain, Analyze: statement.Analyze, Trace: statement.Trace}
	if statement.Query == nil {
		return query, nil
	}
	b := &binder{Context: context, hints: statement.Hints}
	b.Schema = cmp.Or(b.Schema, schema.PublicSchema)
	root, names := b.result(statement.Query)
	query.Plan, query.Names, query.Reusable = &logical.Query{Root: root, Columns: &b.columns, Uses: b.uses}, names, !b.namedByArgument
	return query, b.err
}

// Signature is all that a reusable plan assumes of its arguments besides their types: the classes inside documents.
func Signature(arguments []schema.Value) string {
	var signature []byte
	for _, argument := range arguments {
		if argument.Kind() == schema.JSON {
			signature = binary.AppendUvarint(append(signature, byte(argument.Class())), elementClasses(argument))
		}
	}
	return string(signature)
}

// elementClasses has a bit for each class among a list's elements.
func elementClasses(list schema.Value) (classes uint64) {
	for element := range list.Elements() {
		classes |= 1 << element.Class()
	}
	return classes
}

// binder goes on after a failure, of which it keeps the first. What it builds is then void, but well formed.
type binder struct {
	Context
	uses    []schema.TableID
	hints   []string
	columns logical.Columns
	scope   *scope
	// at is the token of the node being bound.
	at  lex.Token
	err error
	// expansion counts the terms in structs, each of which may repeat others.
	expansion int
	// indexed is set while an index is defined, which can read nothing but an entry of that table.
	indexed *schema.Table
	// namedByArgument says that an argument's value picked a region.
	namedByArgument bool
}

// enter points errors at a node, until the function that it returns is called.
func (b *binder) enter(node *syntax.Node) (leave func()) {
	before := b.at
	b.at = node.At
	return func() { b.at = before }
}

func (b *binder) fail(code schema.Code, format string, args ...any) value {
	if b.err == nil {
		b.err = b.at.Errorf(code, format, args...)
	}
	return undefined()
}

// check takes the results of a constructor of expressions.
func (b *binder) check(e expr.Expr, err error) expr.Expr {
	if err == nil {
		return e
	}
	if b.err == nil {
		b.err = b.at.Blame(err)
	}
	return undefined().Expr
}

func (b *binder) call(op expr.Op, args ...expr.Expr) expr.Expr {
	return b.check(expr.NewCall(op, args...))
}

func (b *binder) cast(e expr.Expr, kind schema.Kind) expr.Expr {
	return b.check(expr.Cast(e, schema.TypeOf(kind)))
}

// result binds the outermost query. Its rows are a collection's elements, with a column for each field of a struct.
func (b *binder) result(node *syntax.Node) (logical.Node, []string) {
	source, isCollection := b.collection(node)
	if !isCollection {
		source = rows{node: logical.OneRow(), element: b.value(node), name: nameOf(node)}
	}
	shown := source.element.shown()
	if !source.element.isStruct {
		shown = []field{{name: cmp.Or(source.name, "value"), value: source.element}}
	}
	project, names := &logical.Project{Input: source.node}, make([]string, len(shown))
	for i, f := range shown {
		project.Items, names[i] = append(project.Items, b.columns.Define(f.name, b.published(f.value))), f.name
	}
	return project, names
}
