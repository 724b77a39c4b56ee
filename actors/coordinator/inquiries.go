package coordinator

import (
	"context"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

const (
	// inquiriesName is the actor that answers other nodes' questions about this node's statements.
	inquiriesName = "queries"

	inquiryTimeout = 5 * time.Second
)

func inquiriesAt(address string) *actor.PID { return actor.NewPID(address, inquiriesName) }

func (s *Service) answerInquiry(ctx actor.Context) {
	asker := ctx.Sender()
	if asker == nil {
		return
	}
	switch m := ctx.Message().(type) {
	case *messages.ListSystemView:
		ctx.Send(asker, s.listLocalRows(m.Name))
	case *messages.KillQuery:
		go func() { s.config.System.Root.Send(asker, s.killHere(m)) }()
	}
}

// ask sends one question and waits for its answer.
func ask[Answer any](ctx context.Context, s *Service, to *actor.PID, question any) (answer Answer, err error) {
	answered := make(chan any, 1)
	future := s.config.System.Root.RequestFuture(to, question, inquiryTimeout)
	go func() {
		result, _ := future.Result() // With no result it has failed, and why does not matter.
		answered <- result
	}()
	select {
	case result := <-answered:
		if answer, ok := result.(Answer); ok {
			return answer, nil
		}
		return answer, schema.Errorf(schema.CodeUnavailable, "node %s does not answer", to.Address)
	case <-ctx.Done():
		return answer, context.Cause(ctx)
	}
}
