package dialect

import (
	"fmt"
	"strconv"
	"strings"
	"sync"

	"github.com/pingcap/tidb/pkg/parser"
	"github.com/pingcap/tidb/pkg/parser/ast"
	_ "github.com/pingcap/tidb/pkg/parser/test_driver" // Supplies the node for literals, without which there is no parser.

	"github.com/troupe-db/troupe/planner/sql/lex"
	"github.com/troupe-db/troupe/schema"
)

// Tree is TiDB's tree of a statement, with the means to read its leaves.
type Tree struct {
	Root ast.StmtNode

	source      *lex.Source
	invented    []lex.Token // Numbered on from the source's tokens.
	types       map[int]schema.Type
	columnNames map[int][]lex.Token
}

// parsers are worth keeping, since each has a large stack.
var parsers = sync.Pool{New: func() any { return parser.New() }}

// ParseStatement parses the query or write at the cursor, which must end the source.
func ParseStatement(source *lex.Source, cursor *lex.Cursor) (*Tree, error) {
	return parse(source, cursor, func(a *adapter) {
		a.statement()
		a.Fail(a.ExpectEnd())
	})
}

// ParseExpression parses and passes the expression at the cursor.
func ParseExpression(source *lex.Source, cursor *lex.Cursor) (*Tree, ast.ExprNode, error) {
	return parseSelected(source, cursor, (*adapter).expression)
}

// ParseTerm is like ParseExpression, but stops before a comparison, NOT, AND or OR.
func ParseTerm(source *lex.Source, cursor *lex.Cursor) (*Tree, ast.ExprNode, error) {
	return parseSelected(source, cursor, (*adapter).term)
}

func parseSelected(source *lex.Source, cursor *lex.Cursor, item func(*adapter)) (*Tree, ast.ExprNode, error) {
	tree, err := parse(source, cursor, func(a *adapter) {
		a.emit("SELECT")
		item(a)
	})
	if err != nil {
		return nil, nil, err
	}
	return tree, tree.Root.(*ast.SelectStmt).Fields.Fields[0].Expr, nil
}

func parse(source *lex.Source, cursor *lex.Cursor, adapt func(*adapter)) (*Tree, error) {
	tree := &Tree{source: source, types: map[int]schema.Type{}, columnNames: map[int][]lex.Token{}}
	outside := cursor.Unsupported
	cursor.Unsupported = unsupported
	a := &adapter{Cursor: cursor, tree: tree, closings: matchParentheses(source.Tokens)}
	adapt(a)
	cursor.Unsupported = outside
	if err := cursor.Err(); err != nil {
		return nil, err
	}
	pieces := append(a.pieces, piece{token: cursor.Index()})

	tidb := parsers.Get().(*parser.Parser)
	statements, _, err := tidb.ParseSQL(text(pieces))
	if err == nil {
		tree.Root = statements[0]
	}
	parsers.Put(tidb)
	if err != nil {
		return nil, tree.syntaxError(err, pieces)
	}
	return tree, nil
}

// text is what TiDB reads.
func text(pieces []piece) string {
	var text strings.Builder
	for _, piece := range pieces {
		text.WriteString(piece.text)
		text.WriteByte('\n')
	}
	return text.String()
}

// syntaxError turns TiDB's complaint about the adapted text into one about the user's.
func (t *Tree) syntaxError(err error, pieces []piece) error {
	var line int
	if _, err := fmt.Sscanf(err.Error(), "line %d", &line); err != nil {
		line = 1
	}
	token := t.token(pieces[min(max(line, 1), len(pieces))-1].token)
	return token.Errorf(schema.CodeSyntax, "syntax error at %s", t.source.Describe(token))
}

func (t *Tree) token(number int) lex.Token {
	if written := t.source.Tokens; number >= len(written) {
		return t.invented[number-len(written)]
	}
	return t.source.Tokens[number]
}

// Name returns the token behind a name in the tree, or the zero Token if the name is absent.
func (t *Tree) Name(name ast.CIStr) lex.Token {
	if number, err := strconv.Atoi(name.O); err == nil {
		return t.token(number)
	}
	return lex.Token{}
}

// Leaf returns the token of a literal or parameter, if the node is one.
func (t *Tree) Leaf(node ast.ExprNode) (lex.Token, bool) {
	if number, ok := leafNumber(node); ok {
		return t.token(number), true
	}
	return lex.Token{}, false
}

func leafNumber(node ast.Node) (int, bool) {
	switch node := node.(type) {
	case *ast.PositionExpr:
		return node.N, true
	case ast.ValueExpr:
		switch number := node.GetValue().(type) {
		case int64:
			return int(number), true
		case uint64: // In LIMIT.
			return int(number), true
		}
	}
	return 0, false
}

// Type returns the type that a carrier's argument stands for.
func (t *Tree) Type(node ast.ExprNode) schema.Type {
	number, _ := leafNumber(node)
	return t.types[number]
}

// ColumnNames returns the names in parentheses behind a table's alias.
func (t *Tree) ColumnNames(alias ast.CIStr) []lex.Token {
	if number, err := strconv.Atoi(alias.O); err == nil {
		return t.columnNames[number]
	}
	return nil
}
