package oql

import (
	"cmp"
	"slices"
	"strings"

	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/planner/logical"
	"github.com/troupe-db/troupe/planner/oql/internal/syntax"
	"github.com/troupe-db/troupe/schema"
)

// rows is a collection that a plan yields: a region, a view of one, or a query's result.
type rows struct {
	node    logical.Node
	element value
	// name is what to call the element, if anything.
	name string
}

// scope holds the iterators of one query block.
type scope struct {
	outer     *scope
	iterators []iterator
	// aggregates is nil where none may stand.
	aggregates *[]logical.AggregateCall
}

// iterator is a variable, whose name may be empty, and the element that it stands for.
type iterator struct {
	rows
	variable string
}

// from binds iterators into the current scope, each of which may read those before it.
func (b *binder) from(iterators []syntax.Named) logical.Node {
	var joined logical.Node
	for _, named := range iterators {
		source, isCollection := b.collection(named.Node)
		switch {
		case !isCollection:
			source = b.unnest(cmp.Or[logical.Node](joined, logical.OneRow()), named)
			joined = source.node
		case joined == nil:
			joined = source.node
		default:
			joined = &logical.Join{Left: joined, Right: source.node, Lateral: named.Kind == syntax.Query}
		}
		b.declare(named, source)
	}
	return joined
}

func (b *binder) declare(named syntax.Named, source rows) {
	defer b.enter(named.Node)()
	if named.Label != "" && slices.ContainsFunc(b.scope.iterators, func(it iterator) bool { return it.variable == named.Label }) {
		b.fail(schema.CodeAmbiguous, "two iterators are named %s", named.Label)
	}
	b.scope.iterators = append(b.scope.iterators, iterator{source, named.Label})
}

func (b *binder) unnest(input logical.Node, named syntax.Named) rows {
	defer b.enter(named.Node)()
	list, name := b.value(named.Node), cmp.Or(named.Label, nameOf(named.Node))
	if !list.mayBe(schema.ClassList) {
		b.fail(schema.CodeTypeMismatch, "an iterator needs a collection, not a %s", list.kind())
	}
	element := b.columns.New(name, schema.TypeOf(schema.JSON))
	node := &logical.Unnest{Input: input, Lists: []expr.Expr{b.call(expr.OpElements, list.Expr)}, Columns: []*expr.Column{element}}
	return rows{node, value{Expr: element, absent: meansNull, nesting: list.nesting.iterated()}, name}
}

// regionViews maps the attributes and methods that view a region to the part of an entry that they yield.
var regionViews = map[string]string{
	"values": "value", "getValues": "value", "keySet": "key", "keys": "key", "entries": "", "entrySet": "", "getEntries": "",
}

// collection binds a node if it is a query, a region or a view of one.
func (b *binder) collection(node *syntax.Node) (rows, bool) {
	defer b.enter(node)()
	part, isView := regionViews[node.Name]
	switch {
	case node.Kind == syntax.Query:
		return b.query(node.Select), true
	case b.isRegion(node):
		return b.region(node, "value"), true
	case isView && (node.Kind == syntax.Attribute || node.Kind == syntax.Method) && len(node.Args) == 1 && b.isRegion(node.Args[0]):
		return b.region(node.Args[0], part), true
	default:
		return rows{}, false
	}
}

// isRegion is asked only where a collection is wanted. There a string argument must be a region's path.
func (b *binder) isRegion(node *syntax.Node) bool {
	return node.Kind == syntax.Region || node.Kind == syntax.Parameter && b.indexed == nil && b.Arguments[node.At.Index].Kind() == schema.Varchar
}

// region scans a region for one part of its entries, or for the entries if part is empty.
func (b *binder) region(node *syntax.Node, part string) rows {
	defer b.enter(node)()
	table := b.table(node)
	if table == nil {
		return rows{node: logical.OneRow(), element: undefined()}
	}
	b.uses = append(b.uses, table.ID)
	scan := &logical.Scan{Table: table, Hint: b.hintFor(table)}
	for _, column := range table.Columns {
		scan.Columns, scan.Fields = append(scan.Columns, b.columns.New(column.Name, column.Type)), append(scan.Fields, column.ID)
	}
	return rows{scan, partOf(b.entry(table, scan.Columns), part), part}
}

func partOf(entry value, part string) value {
	if part != "" {
		entry, _ = entry.field(part)
	}
	return entry
}

// table finds a region as OpenCache does: the cache of that name, or else the table. It may also be /schema/table.
func (b *binder) table(node *syntax.Node) *schema.Table {
	if b.indexed != nil {
		b.fail(schema.CodeBadDefinition, "an index cannot read a second region")
		return nil
	}
	name := node.Name
	if node.Kind == syntax.Parameter {
		name, b.namedByArgument = strings.TrimPrefix(b.Arguments[node.At.Index].Text(), "/"), true
		if !strings.HasPrefix(b.Arguments[node.At.Index].Text(), "/") {
			b.fail(schema.CodeTypeMismatch, "%s must be a collection or a cache, not a string", node.At.Text)
		}
	}
	schemaName, tableName, _ := strings.Cut(name, "/")
	table := cmp.Or(b.Catalog.Cache(name), b.Catalog.TableNamed(b.Schema, name), b.Catalog.TableNamed(schemaName, tableName))
	schemas := b.Catalog.SchemasWith(name)
	if table == nil && len(schemas) == 1 {
		table = b.Catalog.TableNamed(schemas[0], name)
	}
	switch {
	case table != nil && table.Owner == 0:
		return table
	case len(schemas) > 1:
		b.fail(schema.CodeAmbiguous, "the schemas %s each have a table %s; write /SCHEMA/%[2]s", strings.Join(schemas, " and "), name)
	default:
		b.fail(schema.CodeUnknownTable, "there is no region /%s%s", name, schema.Suggest(name, b.regionNames()))
	}
	return nil
}

func (b *binder) regionNames() (names []string) {
	for _, table := range b.Catalog.Tables() {
		if table.Owner == 0 {
			names = append(names, table.Name, cmp.Or(table.Cache, table.Name))
		}
	}
	return names
}

// hintFor is nil unless the query hints at some of the table's indexes.
func (b *binder) hintFor(table *schema.Table) *logical.IndexHint {
	hint := &logical.IndexHint{Prefer: true, Soft: true}
	for _, name := range b.hints {
		if index := table.IndexNamed(name); index != nil {
			hint.Allowed = append(hint.Allowed, index)
		}
	}
	if hint.Allowed == nil {
		return nil
	}
	return hint
}

// entry is the struct of a table's key and value, given a column for each of the table's.
func (b *binder) entry(table *schema.Table, columns []*expr.Column) value {
	var all, key, rest []field
	for i, column := range table.Columns {
		f := field{name: column.Name, goName: column.Field, value: value{Expr: columns[i], isGoField: column.Field != "", nesting: nestingOf(column)}}
		if table.IsKey(column.ID) {
			key = append(key, f)
			f.unshown = column.Name == schema.KeyName || column.Hidden && column.Field == ""
		} else {
			if !column.NotNull {
				f.absent = meansNull
			}
			if f.unshown = column.Hidden && column.Field == ""; !f.unshown {
				rest = append(rest, f)
			}
		}
		all = append(all, f)
	}
	whole, element := key[0].value, b.structOf(all)
	if len(key) > 1 || key[0].isGoField {
		whole = b.structOf(key)
	}
	if len(rest) == 1 && !rest[0].isGoField && (rest[0].isDynamic() || rest[0].name == schema.ValueName) {
		element = rest[0].value
		element.fields = all
	}
	return b.structOf([]field{{name: "key", value: whole}, {name: "value", value: element}})
}
