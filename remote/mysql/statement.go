package mysql

import (
	"errors"

	wire "github.com/go-mysql-org/go-mysql/mysql"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/planner/sql/lex"
	"github.com/troupe-db/troupe/schema"
)

// statement is one statement, as a client sends it.
type statement struct {
	text      string
	arguments []schema.Value
	// binary says that it was prepared, and so gets its rows in the binary form.
	binary bool
}

// role is what a statement's first word says about its part in a transaction.
type role int

const (
	commands role = iota
	reads
	writes
	defines
)

func roleOf(firstWord string) role {
	switch firstWord {
	case "SELECT", "VALUES", "WITH", "(", "EXPLAIN":
		return reads
	case "INSERT", "MERGE", "REPLACE", "UPDATE", "DELETE", "TRUNCATE":
		return writes
	case "CREATE", "ALTER", "DROP":
		return defines
	default:
		return commands
	}
}

func firstWord(text string) string {
	for token := range lex.Tokens(text) {
		return token.Key
	}
	return ""
}

// execute runs a statement, and writes its rows. What it returns ends the answer.
func (c *connection) execute(s statement) (*wire.Result, error) {
	if lex.Trim(s.text) == "" { // Dumps hide settings for MySQL in comments.
		return nil, nil
	}
	role := roleOf(firstWord(s.text))
	var err error
	if s.text, err = c.translate(s.text); err != nil {
		return nil, err
	}
	if !s.binary {
		s.text = c.restoreHexText(s.text)
	}
	if role == commands {
		return c.command(s)
	}
	if err := c.enterTransaction(role); err != nil {
		return nil, err
	}
	result, err := c.forward(s)
	return result, c.leaveIfDoomed(err)
}

// forward has the coordinator run a statement.
func (c *connection) forward(s statement) (*wire.Result, error) {
	answer := c.newAnswer(s.binary)
	request := &messages.QueryRequest{Text: s.text, Parameters: schema.AppendValues(nil, s.arguments), Within: c.variables.within()}
	err := c.session.run(request, answer.addPage)
	if errors.Is(err, errEnough) {
		err = nil
	}
	if answer.result.InsertId != 0 {
		c.lastInsertID = int64(answer.result.InsertId)
	}
	return answer.finish(), err
}

// longestOwnCommand leaves longer texts to the node, which knows how much memory it has for reading them.
const longestOwnCommand = 64 << 10

// command runs a statement that neither reads nor changes a table.
func (c *connection) command(s statement) (*wire.Result, error) {
	if len(s.text) > longestOwnCommand {
		return c.forward(s)
	}
	source, err := lex.Scan(s.text)
	if err != nil {
		return nil, err
	}
	r := source.Cursor()
	switch {
	case r.Accept("USE"), r.Accept("SET", "SCHEMA"):
		return c.useCommand(r)
	case r.Sees("SET", "STREAMING"):
		return c.forward(s)
	case r.Accept("SET"):
		return nil, c.set(r)
	case r.Accept("SHOW"):
		return c.show(r, s.binary)
	case r.AcceptOneOf("DESCRIBE", "DESC") != "":
		return c.answerWith(r, showColumns(r, c.schema, false), s.binary)
	case r.Sees("BEGIN"), r.Sees("START", "TRANSACTION"):
		return nil, c.begin(s.text)
	case r.Sees("COMMIT"), r.Sees("ROLLBACK"):
		return nil, c.end(s.text)
	case r.Accept("KILL") && source.Tokens[len(source.Tokens)-2].Kind == lex.Number:
		whole, id := r.AcceptOneOf("QUERY", "CONNECTION") != "QUERY", r.Count()
		if err := r.ExpectEnd(); err != nil {
			return nil, err
		}
		return nil, c.kill(id, whole)
	default:
		return c.forward(s)
	}
}

func (c *connection) useCommand(r *lex.Cursor) (*wire.Result, error) {
	r.Accept("=")
	name := nameOrString(r)
	if err := r.ExpectEnd(); err != nil {
		return nil, err
	}
	err := c.use(name)
	return &wire.Result{Status: wire.SERVER_SESSION_STATE_CHANGED, SessionTracking: &wire.SessionTrackingInfo{Schema: c.schema}}, err
}

func nameOrString(r *lex.Cursor) string {
	if r.Peek().Kind == lex.String {
		return r.Next().Text
	}
	return r.Name().Text
}
