package actors

import (
	"context"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// statusPatience outlasts an election, so that only a lost majority is reported as one.
const statusPatience = 3 * time.Second

// A request is a client's message whose reply echoes its id.
type request interface {
	proto.Message
	GetId() uint64
}

// A partitionRequest is for the primary of one partition.
type partitionRequest interface {
	request
	GetPartition() uint32
}

// refusal is the reply that fails a request.
func refusal(refused request, cause error) proto.Message {
	id, err := refused.GetId(), messages.FromError(cause)
	switch refused.(type) {
	case *messages.KeyRequest:
		return &messages.KeyReply{Id: id, Error: err}
	case *messages.TxRead:
		return &messages.TxReadReply{Id: id, Error: err}
	case *messages.WatchRequest:
		return &messages.WatchReply{Id: id, Error: err}
	case *messages.TxRequest:
		return &messages.TxReply{Id: id, Error: err}
	case *messages.QueryRequest, *messages.NextPage:
		return &messages.Page{Id: id, Error: err, Last: true}
	case *messages.MapRequest:
		return &messages.MapReply{Id: id, Error: err}
	case *messages.OpenCacheRequest:
		return &messages.OpenCacheReply{Id: id, Error: err}
	case *messages.CatalogRequest:
		return &messages.CatalogReply{Id: id, Error: err}
	default:
		return &messages.AdminReply{Id: id, Error: err}
	}
}

func (n *Node) adminReply(to request, err error) *messages.AdminReply {
	return &messages.AdminReply{Id: to.GetId(), Error: messages.FromError(err), Map: n.Placement.Map()}
}

func (n *Node) status(ctx context.Context, asked *messages.StatusRequest) *messages.AdminReply {
	patience, cancel := context.WithTimeout(ctx, statusPatience)
	defer cancel()
	err := n.Placement.Sync(patience)
	if err != nil {
		err = schema.Errorf(schema.CodeUnavailable, "node %s reaches no majority of the voters", n.config.System.Address())
	}
	reply := n.adminReply(asked, err)
	reply.Unreachable = n.Placement.Unreachable(ctx, reply.Map)
	return reply
}
