package coordinator

import (
	"context"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/troupe-db/troupe/actors/internal/ask"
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
		go func() { s.config.System.Root.Send(asker, s.listLocalRows(m.Name)) }()
	case *messages.KillQuery:
		go func() { s.config.System.Root.Send(asker, s.killHere(m)) }()
	}
}

// inquire sends one question and waits for its answer.
func inquire[Answer any](ctx context.Context, s *Service, to *actor.PID, question any) (answer Answer, err error) {
	patience, cancel := context.WithTimeout(ctx, inquiryTimeout)
	defer cancel()
	answer, answered := ask.For[Answer](patience, s.config.System, to, question)
	switch {
	case answered:
		return answer, nil
	case ctx.Err() != nil:
		return answer, context.Cause(ctx)
	default:
		return answer, schema.Errorf(schema.CodeUnavailable, "node %s does not answer", to.Address)
	}
}
