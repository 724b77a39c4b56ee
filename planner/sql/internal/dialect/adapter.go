package dialect

import (
	"slices"
	"strconv"

	"github.com/troupe-db/troupe/planner/sql/lex"
	"github.com/troupe-db/troupe/schema"
)

// adapter copies a statement from the cursor into pieces of MySQL. Its methods
// are named for what they copy. They know where each construct ends, and leave
// precedence, the order of clauses and the building of the tree to TiDB.
type adapter struct {
	*lex.Cursor
	tree      *Tree
	pieces    []piece
	depth     int         // Open parentheses and CASEs.
	open      int         // Expressions under way.
	operators int         // In the outermost of them.
	relations int         // Tables and query blocks in the statement.
	closings  map[int]int // See matchParentheses.
	upserting bool        // Past ON DUPLICATE KEY UPDATE, where VALUES is a function.
}

// piece is one line of the text for TiDB.
type piece struct {
	text  string
	token int // Whom to blame if TiDB stops here.
}

// emit writes text that stands for the token just passed.
func (a *adapter) emit(text string) {
	a.pieces = append(a.pieces, piece{text, max(a.Index()-1, 0)})
}

// pass copies the next tokens if they have these keys.
func (a *adapter) pass(keys ...string) bool {
	if !a.Sees(keys...) {
		return false
	}
	for _, key := range keys {
		a.Next()
		a.emit(key)
	}
	return true
}

// passOneOf copies the next token if it has one of the keys.
func (a *adapter) passOneOf(keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return a.pass(key) })
}

// need copies tokens with these keys, or fails.
func (a *adapter) need(keys ...string) {
	for _, key := range keys {
		a.Expect(key)
		a.emit(key)
	}
}

// swap writes text in place of the next tokens if they have these keys.
func (a *adapter) swap(text string, keys ...string) bool {
	if !a.Sees(keys...) {
		return false
	}
	a.pieces = append(a.pieces, piece{text, a.Index()})
	return a.Accept(keys...)
}

func (a *adapter) list(item func()) {
	for item(); a.pass(","); {
		item()
	}
}

// items copies a list whose items the binder compares with one another.
func (a *adapter) items(item func()) {
	count := 0
	a.list(func() {
		if count++; count > schema.MaxClauseItems {
			a.Fail(a.Peek().Errorf(schema.CodeLimit, "the limit on the items of one clause is %d", schema.MaxClauseItems))
		}
		item()
	})
}

// name copies a name.
func (a *adapter) name() {
	if key := a.Peek().Key; reserved[key] {
		a.Unexpected(`a name (to use ` + key + ` as one, write it in "double quotes")`)
	}
	a.anyName()
}

// anyName copies a name where even a reserved word can be nothing else.
func (a *adapter) anyName() {
	index := a.Index()
	a.Name()
	a.emitName(index)
}

// dottedName copies a name with up to the given number of qualifiers.
func (a *adapter) dottedName(qualifiers int) {
	for a.name(); qualifiers > 0 && a.pass("."); qualifiers-- {
		a.anyName()
	}
}

func (a *adapter) emitName(token int) { a.emit("`" + strconv.Itoa(token) + "`") }

// leaf copies the next token as a literal.
func (a *adapter) leaf() {
	index := a.Index()
	a.Next()
	a.emitLeaf(index)
}

func (a *adapter) emitLeaf(token int) { a.emit(strconv.Itoa(token)) }

// invent adds a token that the user did not write, placed at one that they did, and returns its number.
func (a *adapter) invent(kind lex.Kind, text string, at lex.Token) int {
	token := at
	token.Kind, token.Text, token.Key = kind, text, ""
	if kind == lex.Word {
		token.Key = text
	}
	a.tree.invented = append(a.tree.invented, token)
	return len(a.tree.source.Tokens) + len(a.tree.invented) - 1
}

// carry writes a call to a carrier around whatever arguments writes.
func (a *adapter) carry(carrier Carrier, arguments func()) {
	a.emit(carrier.opening())
	arguments()
	a.emit(")")
}

// mark writes a carrier without arguments.
func (a *adapter) mark(carrier Carrier) { a.emit(carrier.opening() + ")") }

// prefix writes text before a piece that is already there.
func (a *adapter) prefix(start int, text string) {
	if start < len(a.pieces) {
		a.pieces[start].text = text + a.pieces[start].text
	}
}

// withhold returns what write would write, for the caller to put elsewhere.
func (a *adapter) withhold(write func()) []piece {
	before := a.pieces
	a.pieces = nil
	write()
	held := a.pieces
	a.pieces = before
	return held
}

// nest runs inside one level deeper. TiDB and the binder both recurse, and a
// stack overflow cannot be recovered, so the limits are held here.
func (a *adapter) nest(inside func()) {
	if a.depth++; a.depth > schema.MaxNesting {
		a.Fail(a.Peek().TooDeep())
	} else {
		inside()
	}
	a.depth--
}

func (a *adapter) countOperator() {
	if a.operators++; a.operators > schema.MaxOperators {
		a.Fail(a.Peek().Errorf(schema.CodeLimit, "the limit on operators in one expression is %d", schema.MaxOperators))
	}
}

func (a *adapter) countRelation() {
	if a.relations++; a.relations > schema.MaxRelations {
		a.Fail(a.Peek().Errorf(schema.CodeLimit, "the limit on tables and subqueries in one statement is %d", schema.MaxRelations))
	}
}

// parenthesized copies a pair of parentheses and what is inside.
func (a *adapter) parenthesized(inside func()) {
	a.need("(")
	a.nest(inside)
	a.need(")")
}

// unwrapped copies what is inside a pair of parentheses, but not them.
func (a *adapter) unwrapped(inside func()) {
	a.Expect("(")
	a.nest(inside)
	a.Expect(")")
}

// refusePhrase fails if the next two words begin a feature that is not supported.
func (a *adapter) refusePhrase() {
	if feature, found := unsupportedPhrases[[2]string{a.Peek().Key, a.Ahead(1).Key}]; found {
		a.Fail(a.Peek().Unsupported(feature))
	}
}

// alias copies an optional alias, and reports whether there was one.
func (a *adapter) alias() bool {
	a.refusePhrase()
	next := a.Peek()
	bare := next.IsName() && !reserved[next.Key] && !notAliases[next.Key] && unsupported[next.Key] == ""
	if !bare && !a.pass("AS") {
		return false
	}
	a.name()
	return true
}
