package fragment

import (
	"github.com/troupe-db/troupe/actors/internal/exec"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// output is what a run keeps in order to deliver its rows.
type output struct {
	router *exec.Router
	// owners is, for each partition, the address at which the reading stage runs on it, if it does.
	owners []string
}

// Emit implements exec.Host.
func (r *run) Emit(batch *schema.Batch) error {
	if batch.Len == 0 {
		return nil
	}
	switch r.stage.Delivery {
	case messages.Stage_DELIVERY_BROADCAST:
		return packParts(batch, r.broadcast)
	case messages.Stage_DELIVERY_REPARTITION:
		return r.router().Consume(batch)
	default:
		return packParts(batch, r.gather)
	}
}

func (r *run) flush() error {
	if r.output.router == nil {
		return nil
	}
	return r.output.router.Flush()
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

func (r *run) router() *exec.Router {
	if r.output.router != nil {
		return r.output.router
	}
	partitions := r.stage.query.plan.Partitions
	r.output.owners = make([]string, partitions)
	for _, site := range r.stage.readers {
		for _, partition := range site.Partitions {
			r.output.owners[partition] = site.Address
		}
	}
	r.output.router = exec.NewRouter(r.stage.PartitionBy, partitions, r.repartition)
	return r.output.router
}

func (r *run) repartition(partition int, batch *schema.Batch) error {
	switch owner, q := r.output.owners[partition], r.stage.query; owner {
	case "":
		return nil
	case q.node.address:
		return q.spool(r.stage.number, partition).Append(batch)
	default:
		return packParts(batch, func(packed []byte) error { return r.exchange(owner, partition, packed) })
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
	for r.stage.inFlight.Load() >= CreditWindow {
		if err := r.wait(); err != nil {
			return err
		}
	}
	r.stage.inFlight.Add(int64(bytes))
	return nil
}
