package client

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// runner carries a Cache's requests: the Grid does so one by one, and a transaction as its own.
type runner interface {
	// runKeys runs a request whose operation, partition, table and rows are set. It does not keep the request.
	runKeys(ctx context.Context, table *tableHandle, request *messages.KeyRequest) (*messages.KeyReply, error)
	// start runs a statement up to its first page.
	start(ctx context.Context, request *messages.QueryRequest) (*Rows, error)
}

// sequence numbers the client's writes to one partition.
type sequence struct {
	mutex sync.Mutex
	last  uint64
	// open lists, in order, the writes that may still be retried.
	open []uint64
}

func (s *sequence) take() (number, settledBelow uint64) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.last++
	s.open = append(s.open, s.last)
	return s.last, s.open[0]
}

func (s *sequence) settle(number uint64) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	at, _ := slices.BinarySearch(s.open, number)
	s.open = slices.Delete(s.open, at, at+1)
}

// runKeys retries until it has the request's one true reply. Every attempt at a
// write carries the same sequence, so the partition applies it at most once.
func (g *Grid) runKeys(ctx context.Context, table *tableHandle, request *messages.KeyRequest) (*messages.KeyReply, error) {
	if err := ctx.Err(); err != nil {
		return nil, schema.AsError(err)
	}
	writes := request.Writes()
	if writes {
		numbers := &g.sequences[request.Partition]
		request.Client = g.id
		request.Sequence, request.SettledBelow = numbers.take()
		defer numbers.settle(request.Sequence)
	}
	var retry retrier
	for inDoubt := false; ; {
		reply, err := g.attemptKeys(ctx, request)
		if err == nil {
			return reply, nil
		}
		inDoubt = inDoubt || isInDoubt(err) || isAbandoned(ctx, err)
		if errors.Is(err, schema.CodeSchemaChanged) {
			if failure := table.catchUp(ctx, request); failure != nil {
				err = failure
			}
		}
		if isPassing(err) {
			err = retry.wait(ctx, g, err)
		}
		switch {
		case err == nil:
		case inDoubt && writes:
			return nil, outcomeUnknown(err)
		default:
			return nil, err
		}
	}
}

func (g *Grid) attemptKeys(ctx context.Context, request *messages.KeyRequest) (*messages.KeyReply, error) {
	l, relay, err := g.linkTo(ctx, int(request.Partition))
	if err != nil {
		return nil, err
	}
	request.Relay, request.Seen = relay, g.seen.Load()
	reply, err := ask[*messages.KeyReply](ctx, l, request, &request.Id)
	g.observe(reply.GetVersion())
	return reply, err
}
