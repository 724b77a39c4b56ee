package actors

import (
	"context"
	"slices"
	"sync"

	"github.com/asynkron/protoactor-go/actor"
	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/proto"

	"github.com/troupe-db/troupe/actors/access"
	"github.com/troupe-db/troupe/actors/coordinator"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// Session routes the requests of one client connection. Only that connection's goroutine uses it.
type Session struct {
	node       *Node
	root       *actor.RootContext
	client     *actor.PID
	caller     *access.Caller
	statements *coordinator.Connection
	procedures Procedures
	stopwatch  stopwatch
	relay      *actor.PID // nil until a request needs it

	// waiting runs the requests that wait for Raft, until the connection ends.
	waiting  errgroup.Group
	lifetime context.Context
	end      context.CancelFunc
}

// OpenSession starts the session of a client, to whose PID the replies go. The caller is from LogIn.
func (n *Node) OpenSession(client *actor.PID, caller *access.Caller) *Session {
	s := &Session{node: n, root: n.config.System.Root, client: client, caller: caller}
	s.procedures = n.config.Procedures(func(inside *actor.PID) *Session { return n.OpenSession(inside, caller) })
	s.statements = n.coordinator.Connect(caller, s.procedures)
	s.lifetime, s.end = context.WithCancel(access.With(context.Background(), caller))
	s.stopwatch = stopwatch{system: n.config.System, client: client, requests: &n.requests}
	s.waiting.SetLimit(schema.MaxWaitingRequests)
	n.sessions.clients.Store(client, nil)
	return s
}

// Receive is the one door for a client's messages, however it is connected. It never blocks.
func (s *Session) Receive(message proto.Message) {
	if err := s.caller.Permit(message); err == nil {
		s.route(message)
	} else if refused, ok := message.(request); ok {
		s.root.Send(s.client, refusal(refused, err))
	}
}

// route ignores a message that is no request.
func (s *Session) route(message proto.Message) {
	switch request := message.(type) {
	case *messages.KeyRequest:
		s.toPartition(request, request.Relay)
	case *messages.WatchRequest:
		s.toPartition(request, true)
	case *messages.TxRead:
		s.toPartition(request, true)
	case *messages.TxRequest:
		if request.Session == 0 {
			s.root.RequestWithCustomSender(s.node.transactions.PID(), request, s.client)
		} else {
			s.statements.Handle(request, s.client)
		}
	case *messages.MapRequest:
		s.root.Send(s.client, &messages.MapReply{Id: request.Id, Map: s.node.Placement.Map()})
	case *messages.OpenCacheRequest:
		s.answerLater(request, func(ctx context.Context) proto.Message { return s.node.catalog.OpenCache(ctx, request) })
	case *messages.CatalogRequest:
		s.answerLater(request, func(ctx context.Context) proto.Message { return s.node.catalog.Exchange(ctx, request) })
	case *messages.StatusRequest:
		s.answerLater(request, func(ctx context.Context) proto.Message { return s.node.status(ctx, request) })
	case *messages.DrainRequest:
		s.answerLater(request, func(ctx context.Context) proto.Message {
			return s.node.adminReply(request, s.node.Placement.Drain(ctx, request.Member))
		})
	case *messages.AcceptLossRequest:
		s.answerLater(request, func(ctx context.Context) proto.Message {
			return s.node.adminReply(request, s.node.Placement.AcceptLoss(ctx))
		})
	default:
		s.statements.Handle(message, s.client)
	}
}

// toPartition gives a request to this node's actor for its partition, which refuses it unless
// it is the primary, or relays it to the primary elsewhere.
func (s *Session) toPartition(request partitionRequest, relay bool) {
	number := int(request.GetPartition())
	local := s.node.partitions.Activate(number)
	if local == nil {
		s.root.Send(s.client, refusal(request, schema.Errorf(schema.CodeProtocol, "the cluster has no partition %d", number)))
		return
	}
	if primary := s.node.primaries.of(number); relay && primary != nil && primary != local {
		if s.relay == nil {
			s.relay = spawnRelay(s.root, s.client)
		}
		s.root.Send(s.relay, relayed{request: request, to: primary})
		return
	}
	s.root.RequestWithCustomSender(local, request, s.stopwatch.senderOf(request))
}

func (s *Session) answerLater(request request, answer func(context.Context) proto.Message) {
	started := s.waiting.TryGo(func() error {
		s.root.Send(s.client, answer(s.lifetime))
		return nil
	})
	if !started {
		s.root.Send(s.client, refusal(request, schema.Errorf(schema.CodeLimit, "a connection may have %d such requests waiting", schema.MaxWaitingRequests)))
	}
}

// Close frees all that the client has left behind.
func (s *Session) Close() {
	s.node.sessions.clients.Delete(s.client)
	s.end()
	s.statements.Close()
	s.stopwatch.close()
	s.procedures.Close()
	if s.relay != nil {
		s.root.Stop(s.relay)
	}
}

// sessions knows the clients of a node.
type sessions struct {
	clients sync.Map // a set of *actor.PID
}

// tellOfMembers returns a subscriber that sends all clients the map when its members change,
// so that they leave a stopping or dead node without first losing a request to it.
func (s *sessions) tellOfMembers(system *actor.ActorSystem) func(*messages.ClusterMap, *schema.Catalog) {
	var told []*messages.Member
	return func(latest *messages.ClusterMap, _ *schema.Catalog) {
		if slices.EqualFunc(told, latest.Members, func(a, b *messages.Member) bool { return proto.Equal(a, b) }) {
			return
		}
		told = latest.Members
		for client := range s.clients.Range {
			system.Root.Send(client.(*actor.PID), &messages.MapReply{Map: latest})
		}
	}
}
