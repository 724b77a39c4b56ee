package sql

import (
	"github.com/troupe-db/troupe/planner/sql/internal/bind"
	"github.com/troupe-db/troupe/planner/sql/lex"
	"github.com/troupe-db/troupe/schema"
)

// unsupportedCommands names the commands of other dialects by the word that gives them away.
var unsupportedCommands = map[string]string{
	"ANALYZE": "ANALYZE (statistics are kept without it)", "CALL": "CALL", "COMMENT": "COMMENT", "COPY": "COPY",
	"DESC": "DESCRIBE (query SYS.TABLE_COLUMNS)", "DESCRIBE": "DESCRIBE (query SYS.TABLE_COLUMNS)", "SHOW": "SHOW (query the views in SYS)",
	"LOCK": "LOCK", "PREPARE": "PREPARE", "EXECUTE": "EXECUTE",
	"SAVEPOINT": "a savepoint", "RELEASE": "a savepoint", "TO": "a savepoint", "@": "a variable",
	"TRANSACTION": "this command on a transaction", "SCAN": "KILL SCAN", "CONTINUOUS": "KILL CONTINUOUS",
}

// statementWords are offered for a misspelt first word.
var statementWords = []string{
	"SELECT", "INSERT", "UPDATE", "DELETE", "MERGE", "CREATE", "ALTER", "DROP", "TRUNCATE", "EXPLAIN", "BEGIN", "COMMIT", "ROLLBACK",
}

// command reads a statement that addresses the session.
func (r *reader) command() Statement {
	r.Unsupported = unsupportedCommands
	switch {
	case r.Accept("USE"), r.Accept("SET", "SCHEMA"):
		return r.use()
	case r.Accept("SET"):
		return r.set()
	case r.Accept("BEGIN"), r.Accept("START", "TRANSACTION"):
		return r.begin()
	case r.Accept("COMMIT"):
		r.AcceptOneOf("WORK", "TRANSACTION")
		return &Commit{}
	case r.Accept("ROLLBACK"):
		r.AcceptOneOf("WORK", "TRANSACTION")
		return &Rollback{}
	case r.Accept("KILL"):
		return r.kill()
	default:
		r.Unexpected("a statement" + schema.Suggest(r.Peek().Text, statementWords))
		return nil
	}
}

func (r *reader) use() Statement {
	r.Accept("=")
	name := r.Peek()
	if name.Kind == lex.String {
		r.Next()
	} else {
		r.Name()
	}
	known, err := r.namespace.FindSchema(name)
	r.Fail(err)
	return &Use{Schema: known}
}

func (r *reader) set() Statement {
	if r.Accept("SESSION"); r.Sees("TRANSACTION") {
		r.Fail(r.Peek().Unsupported("SET TRANSACTION (all are serializable; use BEGIN READ ONLY for one that only reads)"))
	}
	set := &Set{Name: schema.Fold(r.Name().Text)}
	r.AcceptOneOf("=", "TO")
	set.Value = r.setting()
	for set.Name == "STREAMING" && r.streamingOption() {
	}
	return set
}

// streamingOption passes one of the options that tune Ignite's buffering.
func (r *reader) streamingOption() bool {
	switch {
	case r.AcceptOneOf("BATCH_SIZE", "PER_NODE_BUFFER_SIZE", "PER_NODE_PARALLEL_OPERATIONS", "FLUSH_FREQUENCY") != "":
		r.Count()
	case r.Sees("ALLOW_OVERWRITE"):
		if option := r.Next(); r.setting().Bool() {
			r.Fail(option.Unsupported("ALLOW_OVERWRITE ON (use MERGE)"))
		}
	default:
		return r.Accept("ORDERED")
	}
	return true
}

// setting reads a literal or a bare word.
func (r *reader) setting() schema.Value {
	token := r.Peek()
	if !token.IsLiteral() && !token.IsName() {
		r.Unexpected("a value")
		return schema.Value{}
	}
	switch r.Next(); {
	case token.Key == "ON" || token.Key == "TRUE":
		return schema.BoolValue(true)
	case token.Key == "OFF" || token.Key == "FALSE":
		return schema.BoolValue(false)
	case token.IsName():
		return schema.StringValue(token.Text)
	}
	value, err := bind.Value(token)
	r.Fail(err)
	return value
}

func (r *reader) begin() Statement {
	r.AcceptOneOf("WORK", "TRANSACTION")
	begin := &Begin{}
	for {
		switch {
		case r.Accept("READ"):
			begin.ReadOnly = r.ExpectOneOf("ONLY", "WRITE") == "ONLY"
		case r.Accept("ISOLATION", "LEVEL"): // Serializable keeps the promises of every level.
			if !r.Accept("REPEATABLE", "READ") && !r.Accept("READ", "COMMITTED") && !r.Accept("READ", "UNCOMMITTED") {
				r.ExpectOneOf("SERIALIZABLE", "SNAPSHOT")
			}
		default:
			return begin
		}
		r.Accept(",")
	}
}

func (r *reader) kill() Statement {
	r.Expect("QUERY")
	async := r.Accept("ASYNC")
	if !r.Peek().IsLiteral() {
		r.Unexpected("a query's id in 'single quotes'")
	}
	return &Kill{QueryID: r.Next().Text, Async: async}
}
