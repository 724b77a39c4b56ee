package oql

import (
	"slices"

	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/planner/logical"
	"github.com/troupe-db/troupe/planner/oql/internal/syntax"
	"github.com/troupe-db/troupe/schema"
)

func (b *binder) value(node *syntax.Node) value {
	defer b.enter(node)()
	if b.err != nil {
		return undefined()
	}
	switch node.Kind {
	case syntax.Literal:
		return literal(node.Value)
	case syntax.Parameter:
		return b.parameter(node.At.Index)
	case syntax.Name:
		return b.name(node.Name)
	case syntax.Function:
		return b.function(node)
	case syntax.Operator:
		if isCondition(node) {
			return orUndefined(b.condition(node, sense{exact: true}))
		}
		return b.arithmetic(expr.Op(node.Name), b.values(node.Args))
	case syntax.Attribute, syntax.Method, syntax.Index:
		return b.step(node)
	default:
		source, _ := b.collection(node)
		return b.list(source)
	}
}

func (b *binder) values(nodes []*syntax.Node) []value {
	values := make([]value, len(nodes))
	for i, node := range nodes {
		values[i] = b.value(node)
	}
	return values
}

func (b *binder) parameter(index int) value {
	if b.indexed != nil {
		return b.fail(schema.CodeBadDefinition, "an index cannot read a parameter")
	}
	argument := b.Arguments[index]
	if argument.IsNull() || argument.IsUndefined() {
		return literal(argument)
	}
	return value{Expr: &expr.Parameter{Index: index, Typ: argument.Type()}}
}

// name binds a variable, or else an attribute of the iterators in scope: the one that is known to have it,
// or the last that turns out to.
func (b *binder) name(name string) value {
	var candidates []expr.Expr
	var known []string
	for s := b.scope; s != nil; s = s.outer {
		var found []value
		for _, it := range slices.Backward(s.iterators) {
			if it.variable == name {
				return it.element
			}
			if v, ok := it.element.field(name); ok {
				found = append(found, v)
			} else if it.element.isDynamic() && !it.element.isStruct {
				candidates = append(candidates, b.attribute(it.element, name).Expr)
			}
			known = append(known, it.variable)
			for _, f := range it.element.fields {
				known = append(known, f.name)
			}
		}
		if len(found) > 1 {
			return b.fail(schema.CodeAmbiguous, "several iterators have an attribute %s; say which one you mean", name)
		}
		if len(found) == 1 && !s.outer.declares(name) {
			return found[0]
		}
	}
	switch len(candidates) {
	case 0:
		return b.fail(schema.CodeUnknownColumn, "there is no iterator or attribute %s%s", name, schema.Suggest(name, known))
	case 1:
		return orUndefined(candidates[0])
	default:
		return orUndefined(b.call(expr.OpCoalesce, candidates...))
	}
}

// declares reports whether the scope, which may be nil, or one around it has a variable.
func (s *scope) declares(name string) bool {
	return s != nil && (slices.ContainsFunc(s.iterators, func(it iterator) bool { return it.variable == name }) || s.outer.declares(name))
}

// arithmetic is UNDEFINED where an operand is NULL or UNDEFINED. A lone operand is negated.
func (b *binder) arithmetic(op expr.Op, operands []value) value {
	if len(operands) == 1 {
		op, operands = expr.OpMultiply, append(operands, literal(schema.NumberValue(schema.TinyInt, -1)))
	}
	left, right := operands[0], operands[1]
	both := func(class schema.Class) bool { return left.mayBe(class) && right.mayBe(class) }
	switch {
	case !both(schema.ClassNumber) && (op != expr.OpAdd || !both(schema.ClassText)):
		return b.fail(schema.CodeTypeMismatch, "%s cannot take a %s and a %s", op, left.kind(), right.kind())
	case left.isDynamic() || right.isDynamic():
		return orUndefined(b.call(expr.OpComputeObjects, text(string(op)), left.Expr, right.Expr))
	case !both(schema.ClassNumber):
		op = expr.OpConcat
	}
	result := value{Expr: b.call(op, b.promoted(left, right), b.promoted(right, left))}
	if left.absent != neverAbsent || right.absent != neverAbsent {
		result.absent = meansUndefined
	}
	return result
}

// arities has the number of arguments of each function that has a fixed one.
var arities = map[string]int{"IS_DEFINED": 1, "IS_UNDEFINED": 1, "ELEMENT": 1, "NVL": 2, "TO_DATE": 2}

func (b *binder) function(node *syntax.Node) value {
	name := node.At.Key
	switch function := expr.AggregateFunc(name); function {
	case expr.Count, expr.Sum, expr.Avg, expr.Min, expr.Max:
		return b.aggregateCall(function, node)
	}
	switch arity, known := arities[name]; {
	case node.Distinct:
		return b.fail(schema.CodeSyntax, "only an aggregate takes DISTINCT")
	case name == "SET":
		return b.set(b.values(node.Args))
	case !known:
		return b.bareCall(node)
	case len(node.Args) != arity:
		return b.fail(schema.CodeUnknownFunction, "%s takes %d argument(s), not %d", name, arity, len(node.Args))
	case name == "ELEMENT":
		return b.onlyElement(node.Args[0])
	}
	switch args := b.values(node.Args); name {
	case "NVL":
		return b.nvl(args[0], args[1])
	case "TO_DATE":
		return orUndefined(b.call("PARSEDATETIME", b.narrowed(args[0], schema.Varchar, name), b.narrowed(args[1], schema.Varchar, name)))
	case "IS_UNDEFINED":
		return value{Expr: isUndefined(args[0])}
	default:
		return value{Expr: expr.Not(isUndefined(args[0]))}
	}
}

func isUndefined(v value) expr.Expr {
	if v.absent != meansUndefined {
		return expr.Bool(false)
	}
	return expr.IsNull(v.Expr)
}

// set keeps the first of equal literals.
func (b *binder) set(elements []value) value {
	var items []expr.Expr
	seen := map[string]bool{}
	for _, element := range elements {
		if constant, ok := element.Expr.(*expr.Literal); ok && element.absent != meansUndefined {
			key := string(schema.AppendDocumentKey(nil, constant.Value))
			if seen[key] {
				continue
			}
			seen[key] = true
		}
		items = append(items, b.published(element))
	}
	return value{Expr: b.check(expr.Function("JSON_ARRAY", items...))}
}

func (b *binder) nvl(first, second value) value {
	switch {
	case first.isDynamic() || first.absent == meansNull && first.kind() != second.kind():
		return orUndefined(b.call(expr.OpObjectNVL, b.operand(value{Expr: b.document(first), absent: first.absent}),
			b.operand(value{Expr: b.document(second), absent: second.absent})))
	case first.absent == meansNull:
		return value{Expr: b.call(expr.OpCoalesce, first.Expr, second.Expr), absent: second.absent}
	default:
		return first
	}
}

func (b *binder) onlyElement(node *syntax.Node) value {
	var list value
	if source, isCollection := b.collection(node); isCollection {
		source.node = &logical.Limit{Input: source.node, Count: integer(2)} // A second is enough to fail.
		list = b.list(source)
	} else if list = b.value(node); !list.mayBe(schema.ClassList) {
		return b.fail(schema.CodeTypeMismatch, "ELEMENT needs a collection, not a %s", list.kind())
	}
	return orUndefined(b.call(expr.OpOnlyElement, list.Expr))
}
