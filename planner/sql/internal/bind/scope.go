package bind

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pingcap/tidb/pkg/parser/ast"

	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/planner/logical"
	"github.com/troupe-db/troupe/planner/sql/internal/names"
	"github.com/troupe-db/troupe/planner/sql/lex"
	"github.com/troupe-db/troupe/schema"
)

// relation is a plan and the names by which SQL knows its values.
type relation struct {
	node   logical.Node
	fields []field
}

// field is one name in a relation.
type field struct {
	schema, table, name string
	// value is nil for _key and _val, which are built on demand from scan.
	value expr.Expr
	// scan is set for the fields of a stored table.
	scan *logical.Scan
	// unstarred fields are left out of *.
	unstarred bool
	// merged fields gave way to a USING column, and answer only to their table's name.
	merged bool
}

func (f *field) expression() (expr.Expr, error) {
	if f.value == nil {
		return whole(f.scan, f.name)
	}
	return f.value, nil
}

// reference is a column's name as written.
type reference struct{ schema, table, name lex.Token }

func (r reference) String() string { return names.Join(r.schema.Text, r.table.Text, r.name.Text) }

// inTable reports whether a field belongs to the table that the reference names, if it names one.
func (r reference) inTable(f *field) bool {
	if r.table.Text == "" {
		return !f.merged
	}
	return strings.EqualFold(r.table.Text, f.table) && (r.schema.Text == "" || strings.EqualFold(r.schema.Text, f.schema))
}

// scope is what the expressions of one query block can see.
type scope struct {
	outer  *scope
	fields []field
	rules
	// references counts the names that were resolved here.
	references int
	// windowSpecs is the block's WINDOW clause.
	windowSpecs []ast.WindowSpec
	// incoming is the row that VALUES(column) reads in ON DUPLICATE KEY UPDATE.
	incoming []*expr.Column
}

// rules is what the clause being bound allows.
type rules struct {
	clause   string     // Its name, for errors.
	grouping *grouping  // Collects aggregates; nil where there may be none.
	windows  *windowing // Collects window calls; likewise.
	aliases  []item     // Select items that a name may mean when no column has it.
}

// under switches to other rules, and returns the function that switches back.
func (s *scope) under(other rules) (restore func()) {
	before := s.rules
	s.rules = other
	return func() { s.rules = before }
}

// find returns the one field that a reference means, or nil.
func find(fields []field, ref reference) (*field, error) {
	var found *field
	for i := range fields {
		f := &fields[i]
		if !strings.EqualFold(f.name, ref.name.Text) || !ref.inTable(f) {
			continue
		}
		if found != nil {
			return nil, ref.name.Errorf(schema.CodeAmbiguous, "%s is ambiguous: it may be %s or %s",
				ref, names.Join(found.table, found.name), names.Join(f.table, f.name))
		}
		found = f
	}
	return found, nil
}

func (b *binder) reference(name *ast.ColumnName) reference {
	return reference{b.tree.Name(name.Schema), b.tree.Name(name.Table), b.tree.Name(name.Name)}
}

// bareName returns the name that a node is, if it is one without a qualifier.
func (b *binder) bareName(node ast.ExprNode) (lex.Token, bool) {
	column, ok := node.(*ast.ColumnNameExpr)
	if !ok || column.Name.Table.O != "" {
		return lex.Token{}, false
	}
	return b.tree.Name(column.Name.Name), true
}

// withoutParentheses are the functions that may be called by their name alone.
var withoutParentheses = []string{
	"CURRENT_DATE", "CURRENT_TIME", "CURRENT_TIMESTAMP", "LOCALTIME", "LOCALTIMESTAMP", "SYSDATE", "TODAY",
}

// column resolves a name, from the innermost scope outwards.
func (b *binder) column(name *ast.ColumnName, s *scope) (expr.Expr, error) {
	ref := b.reference(name)
	for owner := s; owner != nil; owner = owner.outer {
		f, err := find(owner.fields, ref)
		if err != nil {
			return nil, err
		}
		if f != nil {
			return owner.use(f, ref, owner != s)
		}
		if owner == s && ref.table.Text == "" {
			if i := slices.IndexFunc(s.aliases, func(i item) bool { return i.isNamed(ref.name) }); i >= 0 {
				return b.item(s.aliases[i], s)
			}
		}
	}
	if ref.table.Text == "" && slices.Contains(withoutParentheses, ref.name.Key) {
		return expr.Function(ref.name.Key)
	}
	return nil, s.unknown(ref)
}

// use notes a reference to one of the scope's fields, perhaps from a subquery, and returns its value.
func (s *scope) use(f *field, ref reference, fromSubquery bool) (expr.Expr, error) {
	s.references++
	value, err := f.expression()
	if err != nil || s.grouping == nil {
		return value, err
	}
	s.grouping.mention(value, ref)
	if fromSubquery { // Its plan will not be looked into again.
		value = s.grouping.lift(value)
	}
	return value, nil
}

func (s *scope) unknown(ref reference) error {
	var tables, columns []string
	for owner := s; owner != nil; owner = owner.outer {
		for _, f := range owner.fields {
			if tables = append(tables, f.table); ref.inTable(&f) {
				columns = append(columns, f.name)
			}
		}
	}
	if ref.table.Text != "" && len(columns) == 0 {
		return ref.table.Errorf(schema.CodeUnknownTable, "there is no table or alias %s here%s",
			names.Join(ref.schema.Text, ref.table.Text), schema.Suggest(ref.table.Text, tables))
	}
	for _, alias := range s.aliases {
		columns = append(columns, alias.name)
	}
	hint := schema.Suggest(ref.name.Text, columns)
	if ref.name.Kind == lex.QuotedName {
		hint = cmp.Or(hint, "; a string takes 'single quotes'")
	}
	return ref.name.Errorf(schema.CodeUnknownColumn, "there is no column %s%s", ref, hint)
}
