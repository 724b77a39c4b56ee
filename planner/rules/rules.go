package rules

import (
	"slices"

	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/planner/logical"
	"github.com/troupe-db/troupe/schema"
)

// rule rewrites a whole tree, and may change it in place.
type rule struct {
	name  string
	apply func(*rewriter, logical.Node) logical.Node
}

// optional lists the rules that only save work, in the order in which they run.
// Each says at its definition when it is sound.
func optional() []rule {
	return []rule{
		{"UseKeyIndexes", eachNode(useKeyIndexes)},
		{"FoldConstants", eachNode(foldConstants)},
		{"InlineRenames", inlineRenames},
		{"FactorConditions", eachNode(factorConditions)},
		{"PushFilters", pushFilters},
		{"JoinListToKey", eachNode(joinListToKey)},
		{"DropUnseenSorts", dropUnseenSorts},
		{"DropNeedlessDistinct", eachNode(dropNeedlessDistinct)},
		{"LimitBeforeProject", eachNode(limitBeforeProject)},
		{"PruneColumns", pruneColumns},
	}
}

// Names lists the rules that can be switched off.
func Names() []string {
	var names []string
	for _, rule := range optional() {
		names = append(names, rule.name)
	}
	return names
}

// Apply rewrites a query in place, with every rule but the disabled ones.
// Afterwards it has no subquery, no right or lateral join, no grouping sets, no
// DISTINCT aggregate, and no set operation but UNION ALL.
func Apply(query *logical.Query, disabled []string) error {
	r := &rewriter{columns: query.Columns, ctes: map[*logical.CTE]*logical.Query{}}
	query.Root = r.lower(query.Root)
	if r.err != nil {
		return r.err
	}
	query.Sources = r.shared
	for _, tree := range query.Trees() {
		for _, rule := range optional() {
			if !slices.Contains(disabled, rule.name) {
				tree.Root = rule.apply(r, tree.Root)
			}
		}
		nameColumns(tree.Root)
	}
	return r.err
}

// lower applies the required rules, to a statement or to one of its subqueries.
func (r *rewriter) lower(root logical.Node) logical.Node {
	root = pin(root)
	for _, required := range []func(*rewriter, logical.Node) logical.Node{
		pinSetInputs,
		mirrorRightJoin,
		lowerSetOperation,
		lowerGroupingSets,
		lowerDistinctCalls,
		// In one pass, since a subquery copies the trees below it.
		func(r *rewriter, n logical.Node) logical.Node { return shareCTE(r, removeSubqueries(r, n)) },
	} {
		root = eachNode(required)(r, root)
	}
	return root
}

// eachNode makes a rule for a tree out of one for a node.
func eachNode(rewrite func(*rewriter, logical.Node) logical.Node) func(*rewriter, logical.Node) logical.Node {
	return func(r *rewriter, root logical.Node) logical.Node {
		return logical.Transform(root, func(n logical.Node) logical.Node {
			if r.err != nil {
				return n
			}
			return rewrite(r, n)
		})
	}
}

// rewriter is what the rules share while they work on one statement.
type rewriter struct {
	columns *logical.Columns
	// shared are the sources of the Shared nodes made so far.
	shared []*logical.Query
	ctes   map[*logical.CTE]*logical.Query
	// steps counts towards schema.MaxUnnestingSteps.
	steps int
	// err is the first failure. Rules go on with a harmless stand-in, so that
	// they need not check after every step.
	err error
}

func (r *rewriter) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

func (r *rewriter) refuse(what string) {
	r.fail(schema.Errorf(schema.CodeUnsupported, "%s is not supported", what))
}

// call builds a typed call.
func (r *rewriter) call(op expr.Op, args ...expr.Expr) expr.Expr {
	call, err := expr.NewCall(op, args...)
	if err != nil {
		r.fail(err)
		return expr.Bool(false)
	}
	return call
}

// aggregate builds a typed aggregate call and the column that it defines.
func (r *rewriter) aggregate(name expr.AggregateFunc, args ...expr.Expr) logical.AggregateCall {
	call, err := expr.NewAggregate(name, args...)
	if err != nil {
		r.fail(err)
		call = &expr.Aggregate{Func: name, Args: args}
	}
	return logical.AggregateCall{Column: r.columns.New(call.String(), call.Typ), Call: call}
}

func number(n int) expr.Expr { return expr.Constant(schema.IntValue(int64(n))) }

func asExpressions(columns []*expr.Column) []expr.Expr {
	expressions := make([]expr.Expr, len(columns))
	for i, column := range columns {
		expressions[i] = column
	}
	return expressions
}

// split divides a list into the elements that satisfy a test and the rest.
func split[T any](list []T, test func(T) bool) (yes, no []T) {
	for _, element := range list {
		if test(element) {
			yes = append(yes, element)
		} else {
			no = append(no, element)
		}
	}
	return yes, no
}

// substitute replaces the columns that items define with their values.
func substitute(e expr.Expr, items []logical.Item) expr.Expr {
	return expr.Rewrite(e, func(e expr.Expr) expr.Expr {
		if column, ok := e.(*expr.Column); ok {
			for _, item := range items {
				if item.Column.ID == column.ID {
					return item.Value
				}
			}
		}
		return e
	})
}

// pairs defines each of columns as the value at its position.
func pairs(columns, values []*expr.Column) []logical.Item {
	items := make([]logical.Item, len(columns))
	for i, column := range columns {
		items[i] = logical.Item{Column: column, Value: values[i]}
	}
	return items
}
