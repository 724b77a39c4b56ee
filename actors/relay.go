package actors

import (
	"github.com/asynkron/protoactor-go/actor"
	"github.com/asynkron/protoactor-go/eventstream"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// A relay is the actor that passes one client's requests on to primaries on other nodes. It
// answers for a primary that it loses, since the client's own connection shows no sign of that.
type relay struct {
	client     *actor.PID
	unanswered map[uint64]relayed
	links      *eventstream.Subscription
}

type relayed struct {
	request request
	to      *actor.PID
}

func spawnRelay(root *actor.RootContext, client *actor.PID) *actor.PID {
	return root.Spawn(actor.PropsFromProducer(func() actor.Actor {
		return &relay{client: client, unanswered: map[uint64]relayed{}}
	}))
}

// Receive implements [actor.Actor].
func (r *relay) Receive(ctx actor.Context) {
	system, self := ctx.ActorSystem(), ctx.Self()
	switch message := ctx.Message().(type) {
	case *actor.Started:
		r.links = system.EventStream.Subscribe(func(event any) {
			if down, ok := event.(*messages.LinkDown); ok {
				system.Root.Send(self, down)
			}
		})
	case *actor.Stopped:
		system.EventStream.Unsubscribe(r.links)
	case relayed:
		r.unanswered[message.request.GetId()] = message
		ctx.Request(message.to, message.request)
	case *messages.LinkDown:
		for id, sent := range r.unanswered {
			if sent.to.Address == message.Address {
				delete(r.unanswered, id)
				ctx.Send(r.client, refusal(sent.request, schema.Errorf(schema.CodeOutcomeUnknown, "lost the link to the primary at %s", message.Address)))
			}
		}
	case interface{ GetId() uint64 }:
		if _, awaited := r.unanswered[message.GetId()]; awaited {
			delete(r.unanswered, message.GetId())
			ctx.Send(r.client, message)
		}
	}
}
