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

// Reader unpacks pages, each into the memory of the one before. The zero Reader is ready.
type Reader struct {
	batch schema.Batch
	row   schema.Row
}

// EachRow visits a page's rows, which are good only during the visit.
func (r *Reader) EachRow(page *messages.Page, visit func(schema.Row) error) error {
	if len(page.Batch) == 0 {
		return nil
	}
	_, err := r.batch.Unpack(page.Batch)
	for i := 0; i < r.batch.Len && err == nil; i++ {
		r.row = r.batch.Row(i, r.row)
		err = visit(r.row)
	}
	return err
}
