package fragment

import (
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// maxSentBytes leaves room in a frame for the rest of a batch's message. A larger batch would be dropped on its way.
// Exec cuts up long batches, so it takes one enormous row to reach it.
const maxSentBytes = schema.MaxFrameBytes - 1<<20

// Emit implements exec.Host.
func (r *run) Emit(batch *schema.Batch) error {
	if r.stage.Delivery == messages.Stage_DELIVERY_BROADCAST {
		return r.broadcast(Pack(batch))
	}
	return r.gather(Pack(batch))
}

func (r *run) gather(packed []byte) error {
	if err := r.spendCredit(len(packed)); err != nil {
		return err
	}
	q := r.stage.query
	q.node.reply(q.reducer, &messages.GatheredRows{Stage: uint32(r.stage.number), Batch: packed, Source: q.node.address})
	return nil
}

func (r *run) broadcast(packed []byte) error {
	for _, site := range r.stage.readers {
		if err := r.exchange(site.Address, 0, packed); err != nil {
			return err
		}
	}
	return nil
}

// Partitions is the number of those that Route sends to.
func (r *run) Partitions() int { return r.stage.query.plan.Partitions }

// Route sends rows to the node on which the reading stage runs for a partition.
func (r *run) Route(partition int, batch *schema.Batch) error {
	switch owner, q := r.stage.owners[partition], r.stage.query; owner {
	case "":
		return nil
	case q.node.address:
		return q.spool(r.stage.number, partition).Append(batch)
	default:
		return r.exchange(owner, partition, Pack(batch))
	}
}

func (r *run) exchange(address string, partition int, packed []byte) error {
	s, q := r.stage, r.stage.query
	if address == q.node.address {
		return q.spool(s.number, partition).AppendPacked(packed)
	}
	if err := r.spendCredit(len(packed)); err != nil {
		return err
	}
	q.node.Send(address, &messages.ExchangedRows{
		Query: q.id, Stage: uint32(s.number), Partition: uint32(partition), Batch: packed, Source: q.node.address,
	})
	return nil
}

// spendCredit waits until the stage may send. Each run may overdraw the window by one batch.
func (r *run) spendCredit(bytes int) error {
	if bytes > maxSentBytes {
		return schema.Errorf(schema.CodeLimit, "a row that passes between nodes exceeds the limit of %d MiB", maxSentBytes>>20)
	}
	for r.stage.inFlight.Load() >= CreditWindow {
		if err := r.wait(); err != nil {
			return err
		}
	}
	r.stage.inFlight.Add(int64(bytes))
	return nil
}
