package dialect

import (
	"strings"

	"github.com/pingcap/tidb/pkg/parser/ast"

	"github.com/troupe-db/troupe/planner/sql/lex"
)

// visitor is called for a node and all below it.
type visitor func(ast.Node)

func (visit visitor) Enter(node ast.Node) (_ ast.Node, skipChildren bool) {
	visit(node)
	return node, false
}

func (visitor) Leave(node ast.Node) (_ ast.Node, ok bool) { return node, true }

// Start returns the first name or literal in a node, for an error to point at.
func (t *Tree) Start(node ast.Node) lex.Token {
	first := t.source.Tokens[len(t.source.Tokens)-1]
	node.Accept(visitor(func(node ast.Node) {
		for _, token := range t.ownTokens(node) {
			if token.Kind != lex.End && token.Start < first.Start {
				first = token
			}
		}
	}))
	return first
}

func (t *Tree) ownTokens(node ast.Node) []lex.Token {
	switch node := node.(type) {
	case *ast.ColumnName:
		return []lex.Token{t.Name(node.Schema), t.Name(node.Table), t.Name(node.Name)}
	case *ast.TableName:
		return []lex.Token{t.Name(node.Schema), t.Name(node.Name)}
	case *ast.FuncCallExpr:
		return []lex.Token{t.Name(node.FnName)}
	case ast.ExprNode:
		leaf, _ := t.Leaf(node)
		return []lex.Token{leaf}
	default:
		return nil
	}
}

// MentionsTable reports whether a node holds a table's name without a schema.
func (t *Tree) MentionsTable(root ast.Node, name string) (found bool) {
	root.Accept(visitor(func(node ast.Node) {
		if table, ok := node.(*ast.TableName); ok && table.Schema.O == "" {
			found = found || strings.EqualFold(t.Name(table.Name).Text, name)
		}
	}))
	return found
}

// RenameColumn rewrites an expression's references to a column. It leaves a function or a type of that name alone.
func RenameColumn(expression, from, to string) (string, error) {
	source, err := lex.Scan(expression)
	if err != nil {
		return "", err
	}
	tree, root, err := ParseExpression(source, source.Cursor())
	if err != nil {
		return "", err
	}
	isReference := map[int]bool{} // By where the token starts.
	root.Accept(visitor(func(node ast.Node) {
		if column, ok := node.(*ast.ColumnName); ok {
			name := tree.Name(column.Name)
			isReference[name.Start] = strings.EqualFold(name.Text, from)
		}
	}))
	var renamed strings.Builder
	copied := 0
	for _, token := range source.Tokens {
		if isReference[token.Start] {
			renamed.WriteString(expression[copied:token.Start] + `"` + strings.ReplaceAll(to, `"`, `""`) + `"`)
			copied = token.End
		}
	}
	return renamed.String() + expression[copied:], nil
}
