package access

import (
	"google.golang.org/protobuf/proto"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// ErrNoRule refuses a kind of message for which nobody has said who may send it.
var ErrNoRule = schema.Errorf(schema.CodeDenied, "no user may send this kind of message")

// Permit checks a client's message before anything acts on it.
func (c *Caller) Permit(message proto.Message) error {
	if c == nil {
		return nil
	}
	switch request := message.(type) {
	case *messages.KeyRequest:
		return c.permitKeys(request)
	case *messages.TxRead:
		return c.permitTable(schema.ReadRight, request.Table)
	case *messages.WatchRequest:
		return c.permitTable(schema.ReadRight, request.Table)
	case *messages.TxRequest:
		return c.permitTransaction(request)
	case *messages.CatalogRequest:
		return c.Require(schema.ReadRight, schema.AllSchemas) // A backup of less would pass for a whole one.
	case *messages.DrainRequest, *messages.AcceptLossRequest:
		return c.Require(schema.AdminRight, schema.AllSchemas)
	case *messages.QueryRequest:
		if table := c.catalog().Table(schema.TableID(request.Command.GetTable())); table != nil {
			return c.Require(schema.ReadRight, table.Schema) // That is the least; its plan or its edit may need more.
		}
		return c.permitAnyUser() // Its plan or its edit is checked once it is known.
	case *messages.OpenCacheRequest:
		return c.permitAnyUser() // Likewise its table and its edit.
	case *messages.NextPage, *messages.MapRequest, *messages.StatusRequest:
		return c.permitAnyUser()
	case *messages.CancelQuery, *messages.CloseSession:
		return nil // They only give up what the connection holds.
	default:
		return ErrNoRule
	}
}

func (c *Caller) permitAnyUser() error {
	if c.user() == nil {
		return schema.Errorf(schema.CodeDenied, "user %s has been dropped", c.name)
	}
	return nil
}

func (c *Caller) permitKeys(request *messages.KeyRequest) error {
	if request.Operation == messages.KeyRequest_GET || request.Operation == messages.KeyRequest_CONTAINS {
		return c.permitTable(schema.ReadRight, request.Table)
	}
	return c.permitTable(schema.WriteRight, request.Table)
}

func (c *Caller) permitTransaction(request *messages.TxRequest) error {
	for _, seen := range request.Seen {
		if err := c.permitTable(schema.ReadRight, seen.Table); err != nil {
			return err
		}
	}
	for _, keys := range request.Requests {
		if err := c.permitKeys(keys); err != nil {
			return err
		}
	}
	return c.permitAnyUser()
}

// permitTable refuses a table that this node does not know, since a partition elsewhere might.
func (c *Caller) permitTable(right schema.Right, id uint32) error {
	table := c.catalog().Table(schema.TableID(id))
	if table == nil || table.Owner != 0 {
		return schema.Errorf(schema.CodeSchemaChanged, "there is no table %d", id)
	}
	return c.Require(right, table.Schema)
}
