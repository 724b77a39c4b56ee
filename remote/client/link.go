package client

import (
	"context"
	"sync"
	"sync/atomic"

	"google.golang.org/protobuf/proto"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/remote/transport"
	"github.com/troupe-db/troupe/schema"
)

// link is one connection to a node, with the calls that wait for its replies.
type link struct {
	grid    *Grid
	conn    *transport.Conn
	address string
	// heard counts the messages received, by which a silent node is noticed.
	heard   atomic.Uint64
	closed  atomic.Bool
	probing atomic.Bool
	// waiting is the number of calls, to be read without the mutex.
	waiting atomic.Int32

	mutex  sync.Mutex
	lastID uint64
	calls  map[uint64]*call
}

// call is one request's place to receive replies.
type call struct {
	link *link
	id   uint64
	// among counts the calls that were open when this one began, itself included.
	among int
	// replies has room for the replies that may be owed, and for the nil that says the link is gone.
	replies chan proto.Message
}

var spareCalls = sync.Pool{New: func() any { return &call{replies: make(chan proto.Message, mostPagesAhead+1)} }}

func dial(ctx context.Context, grid *Grid, address string) (*link, error) {
	l := &link{grid: grid, address: address, calls: map[uint64]*call{}}
	config := transport.DialConfig{ClusterID: grid.routes.Load().cluster.GetClusterId(), Login: grid.login, Receive: l.receive, Closed: l.fail}
	var err error
	l.conn, err = grid.dial(ctx, address, config)
	return l, err
}

func (l *link) isOpen() bool { return l != nil && !l.closed.Load() }

// begin reserves an id for a request. The caller must end the call.
func (l *link) begin() *call {
	c := spareCalls.Get().(*call)
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.lastID++
	c.link, c.id, l.calls[l.lastID] = l, l.lastID, c
	c.among = int(l.waiting.Add(1))
	if l.closed.Load() {
		c.deliver(nil)
	}
	return c
}

func (l *link) receive(reply proto.Message) {
	l.heard.Add(1)
	if news, ok := reply.(*messages.MapReply); ok && news.Id == 0 {
		// It may tell of a node that is leaving, which should get no more statements.
		_ = l.grid.receiveMap(l, news)
		return
	}
	addressed, ok := reply.(interface{ GetId() uint64 })
	if !ok {
		return
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if c := l.calls[addressed.GetId()]; c != nil {
		c.deliver(reply)
	}
}

func (l *link) fail(error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.closed.Store(true)
	for _, c := range l.calls {
		c.deliver(nil)
	}
}

func (c *call) deliver(reply proto.Message) {
	select {
	case c.replies <- reply:
	default: // more replies than requests: the node's fault, and no reason to stall the others
	}
}

// send fails with a retryable error if the link is known to be gone, since then nothing was sent.
func (c *call) send(request proto.Message) error {
	err := c.link.conn.SendAmong(c.among, request)
	if err == nil || schema.CodeOf(err) == ErrLimit {
		return err
	}
	return schema.Errorf(ErrUnavailable, "cannot send to node %s: %s", c.link.address, schema.AsError(err).Message)
}

func (c *call) end() {
	c.link.mutex.Lock()
	delete(c.link.calls, c.id)
	c.link.mutex.Unlock()
	c.link.waiting.Add(-1)
	for len(c.replies) > 0 {
		<-c.replies
	}
	c.link = nil
	spareCalls.Put(c)
}

// await waits for a call's next reply.
func await[Reply proto.Message](ctx context.Context, c *call) (reply Reply, err error) {
	var received proto.Message
	if done := ctx.Done(); done == nil {
		received = <-c.replies
	} else {
		select {
		case received = <-c.replies:
		case <-done:
			return reply, schema.AsError(ctx.Err())
		}
	}
	if received == nil {
		return reply, schema.Errorf(ErrNodeLost, "the connection to node %s was lost", c.link.address)
	}
	reply, ok := received.(Reply)
	if !ok {
		return reply, schema.Errorf(schema.CodeProtocol, "node %s sent a %T where a %T was due", c.link.address, received, reply)
	}
	return reply, nil
}

// answer is a reply that may be a refusal.
type answer interface {
	proto.Message
	GetError() *messages.Error
}

// ask sends a request, whose Id field id points to, and waits for its one reply. A refusal is returned as the error too.
func ask[Reply answer](ctx context.Context, l *link, request proto.Message, id *uint64) (reply Reply, err error) {
	c := l.begin()
	defer c.end()
	*id = c.id
	if err := c.send(request); err != nil {
		return reply, err
	}
	if reply, err = await[Reply](ctx, c); err != nil {
		return reply, err
	}
	return reply, reply.GetError().Err()
}

// askAny is ask for a request that any node can answer.
func askAny[Reply answer](ctx context.Context, g *Grid, request proto.Message, id *uint64) (reply Reply, err error) {
	l, err := g.anyLink(ctx)
	if err != nil {
		return reply, err
	}
	return ask[Reply](ctx, l, request, id)
}

// askNear is ask for a request that the node of a partition's primary answers best, and any other passes on.
func askNear[Reply answer](ctx context.Context, g *Grid, partition uint32, request proto.Message, id *uint64) (reply Reply, err error) {
	l, _, err := g.linkTo(ctx, int(partition))
	if err != nil {
		return reply, err
	}
	return ask[Reply](ctx, l, request, id)
}
