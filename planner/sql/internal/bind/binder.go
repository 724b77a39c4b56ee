package bind

import (
	"github.com/pingcap/tidb/pkg/parser/ast"

	"github.com/troupe-db/troupe/planner/logical"
	"github.com/troupe-db/troupe/planner/sql/internal/dialect"
	"github.com/troupe-db/troupe/planner/sql/internal/names"
	"github.com/troupe-db/troupe/planner/sql/lex"
	"github.com/troupe-db/troupe/schema"
)

// Result is a bound query or write.
type Result struct {
	Plan *logical.Query
	// Columns and ForUpdate are set for a query.
	Columns   []Column
	ForUpdate bool
	// Target and Kind are set for a write.
	Target *schema.Table
	Kind   WriteKind
}

// Column describes one column of a query's result.
type Column struct {
	Name string
	Type schema.Type
}

// binder binds one piece of text. A view's text, and the part of a query under a WITH, get a copy.
type binder struct {
	*statement
	tree      *dialect.Tree
	namespace names.Namespace
	ctes      *cte           // The innermost one in sight.
	views     []*schema.View // Those being expanded around this text.
}

// statement is what all the binders of one statement share.
type statement struct {
	result     Result
	columns    logical.Columns
	uses       []schema.TableID // The tables and views that it reads, itself or through views.
	parameters []schema.Type
	bulk       *plainRows // If set, all the rows of an INSERT whose tree has only the first.
	budget     int        // Expressions and columns that may yet be bound.
	relations  int
	depth      int
}

func newBinder(source *lex.Source, tree *dialect.Tree) *binder {
	return &binder{tree: tree, statement: &statement{budget: len(source.Tokens) + schema.MaxExpansion}}
}

// Statement binds the query or write at the cursor. There must be a type for each of the source's parameters.
func Statement(source *lex.Source, cursor *lex.Cursor, namespace names.Namespace, parameters []schema.Type) (*Result, error) {
	return bindStatement(source, cursor, namespace, parameters, nil)
}

func bindStatement(source *lex.Source, cursor *lex.Cursor, namespace names.Namespace, parameters []schema.Type, bulk *plainRows) (*Result, error) {
	tree, err := dialect.ParseStatement(source, cursor)
	if err != nil {
		return nil, err
	}
	b := newBinder(source, tree)
	b.namespace, b.parameters, b.bulk = namespace, parameters, bulk
	root, err := b.root(tree.Root)
	if err != nil {
		return nil, err
	}
	b.result.Plan = &logical.Query{Root: root, Columns: &b.columns, Uses: b.uses}
	return &b.result, nil
}

func (b *binder) root(node ast.StmtNode) (logical.Node, error) {
	switch node := node.(type) {
	case *ast.InsertStmt:
		return b.insert(node)
	case *ast.UpdateStmt:
		return b.update(node)
	case *ast.DeleteStmt:
		return b.delete(node)
	}
	rows, err := b.query(node, nil)
	for _, field := range rows.fields {
		b.result.Columns = append(b.result.Columns, Column{Name: field.name, Type: field.value.Type()})
	}
	return rows.node, err
}

// spend takes from the budget.
func (b *binder) spend(amount int) error {
	if b.budget -= amount; b.budget < 0 {
		return schema.Errorf(schema.CodeLimit, "the limit on what views, CTEs and repeated operands add to a statement is %d terms", schema.MaxExpansion)
	}
	return nil
}

func (b *binder) countRelation() error {
	if b.relations++; b.relations > schema.MaxRelations {
		return schema.Errorf(schema.CodeLimit,
			"the limit on tables and subqueries in one statement, with those of its views and CTEs, is %d", schema.MaxRelations)
	}
	return nil
}

// errorAt returns an error that points at the start of a node.
func (b *binder) errorAt(node ast.Node, code schema.Code, format string, args ...any) error {
	return b.tree.Start(node).Errorf(code, format, args...)
}

// blame points an error at the start of a node, unless it is nil or already points somewhere.
func (b *binder) blame(node ast.Node, err error) error {
	if err == nil || schema.AsError(err).Line > 0 {
		return err
	}
	return b.tree.Start(node).Blame(err)
}

// collect maps a list through a function that can fail.
func collect[From, To any](list []From, convert func(From) (To, error)) ([]To, error) {
	converted := make([]To, len(list))
	for i, item := range list {
		var err error
		if converted[i], err = convert(item); err != nil {
			return nil, err
		}
	}
	return converted, nil
}
