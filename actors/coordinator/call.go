package coordinator

import (
	"cmp"
	"math"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/planner/oql"
	"github.com/troupe-db/troupe/schema"
)

// usualArguments is how many arguments are decoded before their list must grow.
const usualArguments = 8

// call is a client's request, decoded, with its session's settings filled in.
type call struct {
	connection *Connection
	service    *Service
	// session is nil for a statement on its own.
	session *session
	request *messages.QueryRequest
	client  *actor.PID

	source    source
	arguments []schema.Value
	started   time.Time
	timeout   time.Duration
	// inTransaction says that the session had a transaction open when the call arrived.
	inTransaction bool
	// readOnly describes that transaction.
	readOnly bool
}

func newCall(c *Connection, session *session, request *messages.QueryRequest, client *actor.PID) (*call, error) {
	arguments, err := schema.ReadArguments(make([]schema.Value, 0, min(len(request.Parameters)/2, usualArguments)), request.Parameters)
	if err != nil {
		return nil, err
	}
	settings := session.currentSettings()
	requested := time.Duration(min(request.TimeoutMillis, math.MaxInt64/uint64(time.Millisecond))) * time.Millisecond
	text, types := request.Text, signature(arguments)
	if request.Oql {
		types += oql.Signature(arguments)
	}
	if request.Command != nil {
		text = describe(request.Command, c.service.config.Placement.Catalog())
	}
	return &call{
		connection: c, service: c.service, session: session, request: request, client: client,
		source: source{
			text:             text,
			schema:           cmp.Or(request.Schema, settings.schema, schema.PublicSchema),
			types:            types,
			oql:              request.Oql && request.Command == nil,
			enforceJoinOrder: request.EnforceJoinOrder || settings.enforceJoinOrder,
		},
		arguments: arguments, started: time.Now(),
		timeout:       cmp.Or(requested, settings.timeout, c.service.config.Timeout),
		inTransaction: settings.inTransaction, readOnly: settings.readOnly,
	}, nil
}

func (c *call) pageRows() int {
	return int(cmp.Or(min(c.request.PageRows, schema.MaxPageRows), c.session.currentSettings().pageRows, schema.DefaultPageRows))
}

// environment binds a plan's parameters: the client's arguments, then the literals lifted from its text.
func (c *call) environment(literals []schema.Value) expr.Env {
	arguments := c.arguments[:len(c.arguments):len(c.arguments)]
	return expr.Env{Parameters: append(arguments, literals...), Now: c.started.UTC(), Functions: c.service.config.Functions}
}
