// Package pages receives the results of statements for those ways in that run inside a node.
package pages

import (
	"github.com/asynkron/protoactor-go/actor"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// Inbox stands for a connection among the actors. Made with room for the one page that is due,
// it never blocks a sender.
type Inbox chan *messages.Page

// SendUserMessage ignores news of the cluster, which is for clients that route their own requests.
func (i Inbox) SendUserMessage(_ *actor.PID, message any) {
	if page, ok := actor.UnwrapEnvelopeMessage(message).(*messages.Page); ok {
		select {
		case i <- page:
		default:
		}
	}
}

// SendSystemMessage implements [actor.Process].
func (Inbox) SendSystemMessage(*actor.PID, any) {}

// Stop implements [actor.Process].
func (Inbox) Stop(*actor.PID) {}

// EachRow unpacks a page into a batch, and visits its rows, which are good only during the visit.
func EachRow(page *messages.Page, batch *schema.Batch, visit func(schema.Row) error) error {
	if len(page.Batch) == 0 {
		return nil
	}
	_, err := batch.Unpack(page.Batch)
	var row schema.Row
	for i := 0; i < batch.Len && err == nil; i++ {
		row = batch.Row(i, row)
		err = visit(row)
	}
	return err
}
