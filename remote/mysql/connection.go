package mysql

import (
	"strings"

	wire "github.com/go-mysql-org/go-mysql/mysql"
	"github.com/go-mysql-org/go-mysql/server"

	"github.com/troupe-db/troupe/planner/sql/lex"
	"github.com/troupe-db/troupe/remote/client"
	"github.com/troupe-db/troupe/schema"
)

// connection answers one client's commands. Only its own goroutine uses it, but for KILL.
type connection struct {
	server *Server
	socket *socket
	// These three are set by the login.
	wire    *server.Conn
	user    string
	session *session

	// takesScripts says that one command may hold several statements.
	takesScripts bool
	schema       string
	variables    variables
	headings     headings
	lastInsertID int64
	prepared     int
}

func newConnection(s *Server, socket *socket) *connection {
	return &connection{server: s, socket: socket, schema: schema.PublicSchema, variables: variables{}, headings: headings{}}
}

func (c *connection) close() {
	if c.session != nil {
		c.session.close()
	}
}

// UseDB implements server.Handler.
func (c *connection) UseDB(name string) error { return wireError(c.use(name)) }

// use makes a schema the current one. A cache's name stands for its schema.
func (c *connection) use(name string) error {
	unknown := c.session.exec("USE " + client.QuoteName(name))
	found, err := c.session.query(`SELECT SCHEMA_NAME, 1 FROM SYS.SCHEMAS WHERE UPPER(SCHEMA_NAME) = UPPER(?1)
		UNION ALL SELECT SCHEMA_NAME, 2 FROM SYS.TABLES WHERE UPPER(CACHE_NAME) = UPPER(?1) ORDER BY 2`, schema.StringValue(name))
	switch {
	case err != nil:
		return err
	case len(found) > 0:
		name = found[0][0].Text()
	case unknown != nil:
		return withoutPosition(unknown)
	}
	if unknown != nil {
		if err := c.session.exec("USE " + client.QuoteName(name)); err != nil {
			return err
		}
	}
	c.schema = name
	return nil
}

// HandleQuery implements server.Handler.
func (c *connection) HandleQuery(text string) (*wire.Result, error) {
	result, err := c.execute(statement{text: text})
	return result, wireError(err)
}

// HandleMultiQuery implements server.MultiResultHandler.
func (c *connection) HandleMultiQuery(script string, more func(*wire.Result) error) (*wire.Result, error) {
	for c.takesScripts && strings.Contains(script, ";") {
		text, rest, _ := lex.Cut(script)
		if lex.Trim(rest) == "" {
			break
		}
		result, err := c.HandleQuery(text)
		if err == nil {
			err = more(result)
		}
		if err != nil {
			return nil, err
		}
		script = lex.Trim(rest)
	}
	return c.HandleQuery(script)
}

// HandleFieldList implements server.Handler. Shells complete names with it.
func (c *connection) HandleFieldList(table, _ string) ([]*wire.Field, error) {
	heading, err := c.session.describe("SELECT * FROM "+client.QuoteName(table), 0)
	fields := fieldsOf(heading.Columns)
	for _, field := range fields {
		field.DefaultValue = []byte{} // Only this command's fields have one.
	}
	return fields, wireError(err)
}

// HandleOtherCommand implements server.Handler.
func (c *connection) HandleOtherCommand(command byte, data []byte) error {
	switch {
	case command == wire.COM_SET_OPTION && len(data) > 0:
		c.takesScripts = data[0] == wire.MYSQL_OPTION_MULTI_STATEMENTS_ON
		return nil
	case command == wire.COM_RESET_CONNECTION:
		return wireError(c.reset())
	default:
		return wire.NewDefaultError(wire.ER_UNKNOWN_COM_ERROR)
	}
}

// reset leaves nothing of the connection's past but its user and schema. Pools ask for it.
func (c *connection) reset() error {
	c.session.reset()
	c.wire.ClearInTransaction()
	c.wire.SetStatus(wire.SERVER_STATUS_AUTOCOMMIT)
	c.variables, c.lastInsertID = variables{}, 0
	if err := c.wire.ResetStmts(); err != nil {
		return err
	}
	return c.use(c.schema)
}

// kill stops the statement of one of the user's connections to this node, or that whole connection.
func (c *connection) kill(id int, whole bool) error {
	found, _ := c.server.connections.Load(uint32(id))
	other, ok := found.(*connection)
	if !ok || !strings.EqualFold(other.user, c.user) {
		return wire.NewDefaultError(wire.ER_NO_SUCH_THREAD, id)
	}
	other.session.interrupt()
	if whole {
		return other.socket.Close()
	}
	return nil
}
