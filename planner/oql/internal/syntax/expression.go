package syntax

import (
	"slices"

	"github.com/troupe-db/troupe/planner/sql/lex"
	"github.com/troupe-db/troupe/schema"
)

// levels lists the binary operators that bind tighter than NOT, loosest first.
var levels = [][]string{{"=", "<>", "!=", "LIKE"}, {"<", "<=", ">", ">="}, {"IN"}, {"+", "-"}, {"*", "/", "%", "MOD"}}

var otherSpellings = map[string]string{"!=": "<>", "MOD": "%"}

func (p *parser) expression() *Node {
	defer p.nest()()
	return p.joined("OR", func() *Node { return p.joined("AND", p.negation) })
}

// node counts the nodes that have operands, which bounds the depth of the tree.
func (p *parser) node(kind Kind, at lex.Token, name string, args ...*Node) *Node {
	p.operators++
	p.within(p.operators, schema.MaxOperators, "a query's operators")
	return &Node{Kind: kind, At: at, Name: name, Args: args}
}

func (p *parser) joined(connective string, term func() *Node) *Node {
	terms := []*Node{term()}
	at := p.Peek()
	for p.Accept(connective) {
		terms = append(terms, term())
		p.within(len(terms), schema.MaxOperators, "a query's operators")
	}
	if len(terms) == 1 {
		return terms[0]
	}
	return p.node(Operator, at, connective, terms...)
}

func (p *parser) negation() *Node {
	if !p.Sees("NOT") {
		return p.binary(0)
	}
	defer p.nest()()
	return p.node(Operator, p.Next(), "NOT", p.negation())
}

func (p *parser) binary(level int) *Node {
	if level == len(levels) {
		return p.signed()
	}
	left := p.binary(level + 1)
	for {
		at, next := p.Peek(), p.Ahead(1).Key
		negated := (next == "IN" || next == "LIKE") && slices.Contains(levels[level], next) && p.Accept("NOT")
		operator := p.AcceptOneOf(levels[level]...)
		if operator == "" {
			return left
		}
		if usual, ok := otherSpellings[operator]; ok {
			operator = usual
		}
		if left = p.node(Operator, at, operator, left, p.binary(level+1)); negated {
			left = p.node(Operator, at, "NOT", left)
		}
	}
}

func (p *parser) signed() *Node {
	switch at := p.Peek(); {
	case at.Key == "-" && p.Ahead(1).Kind == lex.Number:
		return p.number(p.Next().Text)
	case at.Key == "-" || at.Key == "NOT":
		defer p.nest()()
		return p.node(Operator, p.Next(), at.Key, p.signed())
	default:
		return p.postfix()
	}
}

func (p *parser) postfix() *Node {
	node := p.atom()
	for {
		switch at := p.Peek(); p.AcceptOneOf(".", "->", "[") {
		case "":
			return node
		case "[":
			if node = p.node(Index, at, "", node); !p.Accept("*") {
				p.List(func() { node.Args = append(node.Args, p.expression()) })
			}
			p.Expect("]")
		default:
			name := p.Name()
			if node = p.node(Attribute, name, name.Text, node); p.Accept("(") {
				node.Kind, node.Args = Method, append(node.Args, p.arguments()...)
			}
		}
	}
}

// arguments reads up to and past the closing parenthesis.
func (p *parser) arguments() (args []*Node) {
	if !p.Sees(")") {
		args = append(args, p.queryOrExpression())
		for p.Accept(",") {
			args = append(args, p.expression())
		}
	}
	p.Expect(")")
	return args
}

func (p *parser) atom() *Node {
	p.skipCasts()
	if literal := p.literal(); literal != nil {
		return literal
	}
	switch at := p.Peek(); {
	case at.Kind == lex.Parameter:
		return &Node{Kind: Parameter, At: p.Next()}
	case p.Accept("/"):
		return p.region()
	case p.Accept("("):
		defer p.Expect(")")
		return p.queryOrExpression()
	case !p.seesVariable():
		p.Unexpected("an expression")
		return &Node{}
	case p.Ahead(1).Key != "(":
		return &Node{Kind: Name, At: p.Next(), Name: at.Text}
	default:
		return p.function()
	}
}

// skipCasts passes each (com.example.Type) that stands before an operand.
func (p *parser) skipCasts() {
	for p.Sees("(") && isVariable(p.Ahead(1)) {
		end := 2
		for p.Ahead(end).Key == "." && p.Ahead(end+1).IsName() {
			end += 2
		}
		operand := p.Ahead(end + 1)
		startsOperand := isVariable(operand) || operand.IsLiteral() || operand.Kind == lex.Parameter || operand.Key == "("
		if p.Ahead(end).Key != ")" || !startsOperand {
			return
		}
		p.Next()
		p.typeName()
		p.Next()
	}
}

func (p *parser) function() *Node {
	name := p.Next()
	call := p.node(Function, name, name.Text)
	p.Expect("(")
	if name.Key == "COUNT" && p.Accept("*", ")") {
		return call
	}
	if call.Distinct = p.Accept("DISTINCT"); name.Key == "COUNT" && p.Sees(")") {
		p.Unexpected("* or an expression")
	}
	call.Args = p.arguments()
	return call
}

// region reads a name that may hold hyphens and further slashes, as long as it holds no space.
func (p *parser) region() *Node {
	last := p.Name()
	node := &Node{Kind: Region, At: last, Name: last.Text}
	for p.Peek().Start == last.End && (p.Sees("-") || p.Sees("/")) && p.Ahead(1).Start == p.Peek().End && p.Ahead(1).Kind != lex.End {
		p.Next()
		last = p.Next()
		node.Name = p.Since(node.At)
	}
	return node
}
