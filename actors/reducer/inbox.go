package reducer

import (
	"github.com/troupe-db/troupe/actors/internal/fragment"
	"github.com/troupe-db/troupe/messages"
)

// creditStep is how many consumed bytes are worth a message. It is less than
// the window, so a sender that waits for credit always gets some.
const creditStep = fragment.CreditWindow / 4

// inbox holds what one stage has delivered and nobody has consumed yet.
type inbox struct {
	batches []*messages.GatheredRows
	// senders counts the nodes that may still deliver.
	senders int
	// owed is, by address, the bytes consumed and not yet credited.
	owed map[string]uint64
	// wake is set while a consumer waits.
	wake func()
}

// take removes the oldest batch, and returns the credit that its source is now due.
func (in *inbox) take() (rows *messages.GatheredRows, credit uint64) {
	rows, in.batches[0], in.batches = in.batches[0], nil, in.batches[1:]
	if in.senders == 0 {
		return rows, 0
	}
	if in.owed == nil {
		in.owed = map[string]uint64{}
	}
	owed := in.owed[rows.Source] + uint64(len(rows.Batch))
	if owed >= creditStep {
		credit, owed = owed, 0
	}
	in.owed[rows.Source] = owed
	return rows, credit
}
