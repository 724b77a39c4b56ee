package rules

import (
	"cmp"

	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/planner/logical"
)

// nameColumns changes only how a plan reads. A table's column gets the table's
// alias if it has one or the name is ambiguous, an aggregate is named by its
// call, and a nameless column by its value.
func nameColumns(root logical.Node) {
	scans, uses := 0, map[string]int{}
	logical.Walk(root, func(node logical.Node) {
		if scan, ok := node.(*logical.Scan); ok {
			scans++
			for _, column := range scan.Columns {
				uses[column.Name]++
			}
		}
	})
	named := logical.Renaming{}
	name := func(column *expr.Column, name string) {
		named[column.ID] = &expr.Column{ID: column.ID, Name: abridge(name), Typ: column.Typ}
	}
	logical.Transform(root, func(node logical.Node) logical.Node {
		named.Apply(node)
		switch n := node.(type) {
		case *logical.Scan:
			for _, column := range n.Columns {
				if scans > 1 && (uses[column.Name] > 1 || n.Alias != "") {
					name(column, cmp.Or(n.Alias, n.Table.Name)+"."+column.Name)
				}
			}
		case *logical.Aggregate:
			for _, call := range n.Calls {
				name(call.Column, call.Call.String())
			}
		case *logical.Project:
			for _, item := range n.Items {
				if item.Column.Name == "" {
					name(item.Column, item.Value.String())
				} else if !item.PassesOn() {
					name(item.Column, item.Column.Name)
				}
			}
		}
		named.Apply(node)
		return node
	})
}

// abridge keeps names that are built from other names from growing without end.
func abridge(name string) string {
	const longest = 40
	if runes := []rune(name); len(runes) > longest {
		return string(runes[:longest]) + "..."
	}
	return name
}
