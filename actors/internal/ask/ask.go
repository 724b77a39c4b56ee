// Package ask lets a goroutine put one question to an actor.
//
// Proto.Actor's futures take no context, and race when an answer meets their time-out.
package ask

import (
	"context"

	"github.com/asynkron/protoactor-go/actor"
)

// For sends a question once, and waits for the answer. It reports false if the context ends
// first, or if what comes back is no Answer, such as word that the actor does not exist.
func For[Answer any](ctx context.Context, system *actor.ActorSystem, whom *actor.PID, question any) (answer Answer, ok bool) {
	registry, replies := system.ProcessRegistry, make(inbox, 1)
	self, _ := registry.Add(replies, "ask"+registry.NextId())
	defer registry.Remove(self)
	system.Root.RequestWithCustomSender(whom, question, self)
	select {
	case reply := <-replies:
		answer, ok = reply.(Answer)
	case <-ctx.Done():
	}
	return answer, ok
}

// inbox is a process that keeps the first message sent to it.
type inbox chan any

func (i inbox) SendUserMessage(_ *actor.PID, message any) {
	select {
	case i <- actor.UnwrapEnvelopeMessage(message):
	default:
	}
}

func (inbox) SendSystemMessage(*actor.PID, any) {}
func (inbox) Stop(*actor.PID)                   {}
