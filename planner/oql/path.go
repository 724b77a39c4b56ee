package oql

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/planner/logical"
	"github.com/troupe-db/troupe/planner/oql/internal/syntax"
	"github.com/troupe-db/troupe/schema"
)

// step binds the last step of a path: .name, .name(arguments) or [key].
func (b *binder) step(node *syntax.Node) value {
	if node.Kind == syntax.Index && len(node.Args) != 2 {
		return b.fail(schema.CodeSyntax, "[*] and [a, b] can stand only at the end of an index's expression")
	}
	if result, ok := b.stepOnCollection(node); ok {
		return result
	}
	receiver, args := b.value(node.Args[0]), b.values(node.Args[1:])
	switch node.Kind {
	case syntax.Index:
		return b.elementAt(receiver, args[0])
	case syntax.Attribute:
		return b.attribute(receiver, node.Name)
	default:
		return b.method(receiver, node.Name, args)
	}
}

// stepOnCollection binds the steps that a region or a query answers without being gathered into a list.
func (b *binder) stepOnCollection(node *syntax.Node) (value, bool) {
	receiver, name := node.Args[0], node.Name
	_, isView := regionViews[name]
	switch counts, seeks := name == "size" || name == "isEmpty", node.Kind == syntax.Index || name == "get" || name == "containsKey"; {
	case isView && len(node.Args) == 1 && b.isRegion(receiver):
		source, _ := b.collection(node)
		return b.list(source), true
	case seeks && len(node.Args) == 2 && receiver.Kind == syntax.Region:
		entries := b.region(receiver, "")
		matching := logical.Where(entries.node, []expr.Expr{b.isEqual(b.attribute(entries.element, "key"), b.value(node.Args[1]))})
		if name == "containsKey" {
			return value{Expr: &expr.Subquery{Kind: expr.SubqueryExists, Plan: matching, Typ: schema.TypeOf(schema.Boolean)}}, true
		}
		return value{Expr: b.reduce(matching, expr.AnyValue, b.attribute(entries.element, "value").Expr), absent: meansNull}, true
	case !counts || len(node.Args) > 1 || receiver.Kind == syntax.Parameter:
		return value{}, false
	}
	source, isCollection := b.collection(receiver)
	if !isCollection {
		return value{}, false
	}
	size := b.reduce(source.node, expr.Count)
	if name == "isEmpty" {
		size = b.call(expr.OpEqual, size, integer(0))
	}
	return value{Expr: size}, true
}

func (b *binder) elementAt(collection, key value) value {
	if !collection.mayBe(schema.ClassText) {
		return b.fail(schema.CodeTypeMismatch, "a %s has no elements", collection.kind())
	}
	return orUndefined(b.call(expr.OpElementAt, collection.Expr, key.Expr)).with(collection.nesting.element())
}

var builtInGetters = map[string]string{"time": "getTime", "nanos": "getNanos", "empty": "isEmpty"}

// attribute binds receiver.name: a field, or else a built-in method that takes no argument.
func (b *binder) attribute(receiver value, name string) value {
	if known, ok := receiver.field(name); ok {
		return known
	}
	name, inner := receiver.nesting.attribute(name)
	name = cmp.Or(builtInGetters[name], name)
	_, isView := regionViews[name]
	switch method := expr.Method(name, receiver.Expr); {
	case receiver.isStruct || method == nil && !receiver.isDynamic():
		return undefined()
	case method == nil:
		return orUndefined(b.call(expr.OpAttribute, receiver.Expr, text(name))).with(inner)
	case receiver.isDynamic():
		return orUndefined(b.call(expr.OpProperty, receiver.Expr, text(name), expr.Bool(isView || receiver.isGoField))).with(inner)
	default:
		return orUndefined(method)
	}
}

// method binds a call of a registered method, a getter or a built-in method. Nothing else can be called.
func (b *binder) method(receiver value, name string, args []value) value {
	operands := []expr.Expr{receiver.Expr}
	for _, arg := range args {
		operands = append(operands, b.operand(arg))
	}
	attribute, isGetter := expr.GetterAttribute(name)
	known, isField := receiver.field(attribute)
	isBuiltIn := slices.Contains(expr.MethodNames(), name)
	switch builtIn := expr.Method(name, operands...); {
	case b.Functions[schema.Fold(name)] != nil:
		return b.registered(name, slices.Insert(args, 0, receiver))
	case len(args) == 0 && isField:
		return known
	case builtIn != nil && builtInGetters[attribute] == name && strings.HasPrefix(name, "get"): // The receiver may be an object with such a field.
		return b.attribute(receiver, attribute)
	case builtIn != nil:
		_, inner := receiver.nesting.attribute(name)
		if name == "get" {
			inner = receiver.nesting.element()
		}
		return orUndefined(builtIn).with(inner)
	case isBuiltIn:
		return b.fail(schema.CodeTypeMismatch, "a %s has no method %s that takes these arguments", receiver.kind(), name)
	case len(args) == 0 && isGetter && name != "getClass":
		return b.attribute(receiver, attribute)
	default:
		return b.fail(schema.CodeUnknownFunction, "the method %s is neither built in nor registered%s",
			name, schema.Suggest(name, slices.AppendSeq(expr.MethodNames(), maps.Keys(b.Functions))))
	}
}

// registered calls a user's function. Its nil is NULL, unless the cause may be an absent first argument.
func (b *binder) registered(name string, args []value) value {
	operands, absent := make([]expr.Expr, len(args)), meansNull
	for i, arg := range args {
		if operands[i] = arg.Expr; i == 0 && arg.absent != neverAbsent {
			absent = meansUndefined
		}
	}
	return value{Expr: b.check(expr.Registered(b.Functions[schema.Fold(name)], operands...)), absent: absent}
}

// bareCall binds a call without a receiver: of a user's function, or of a method of the block's only iterator.
func (b *binder) bareCall(node *syntax.Node) value {
	if function := b.Functions[schema.Fold(node.Name)]; function != nil && len(function.Parameters) == len(node.Args) {
		return b.registered(node.Name, b.values(node.Args))
	}
	if b.scope == nil || len(b.scope.iterators) != 1 {
		return b.fail(schema.CodeUnknownFunction, "there is no function %s; to call a method, name its object", node.Name)
	}
	return b.method(b.scope.iterators[0].element, node.Name, b.values(node.Args))
}
