package partition

import (
	"time"

	"github.com/troupe-db/troupe/actors/metrics"
)

// inspectionPatience keeps a stuck actor from silencing the metrics that would show it.
const inspectionPatience = 2 * time.Second

// Storage sums up the copies, without waiting for any of them.
func (h *Host) Storage() metrics.Storage {
	sum := metrics.Storage{Bytes: h.bytes.Load(), Limit: h.config.Memory}
	for _, a := range h.all() {
		sum.Reads += a.reads.Load()
		sum.Writes += a.writes.Load()
		sum.Queued += int64(a.mailbox.UserMessageCount())
		sum.Lag = max(sum.Lag, a.lag.Load())
	}
	return sum
}

// TableSizes asks every copy for the sizes of its tables. It leaves out those that do not answer in time.
func (h *Host) TableSizes() (sizes []metrics.TableSize) {
	actors := h.all()
	answers := make(chan []metrics.TableSize, len(actors))
	for _, a := range actors {
		a.mailbox.PostUserMessage(errand(func() { answers <- a.tableSizes() }))
	}
	deadline := time.After(inspectionPatience)
	for range actors {
		select {
		case answer := <-answers:
			sizes = append(sizes, answer...)
		case <-deadline:
			return sizes
		case <-h.lifetime.Done():
			return sizes
		}
	}
	return sizes
}

// tableSizes gives the bytes of a hidden table, such as that of a unique index, to its owner.
func (a *partitionActor) tableSizes() (sizes []metrics.TableSize) {
	catalog := a.host.config.Placement.Catalog()
	for _, table := range a.keeper.Held().Store().Tables() {
		def, rows := catalog.Table(table.Definition().ID), table.Len()
		if def != nil && def.Owner != 0 {
			def, rows = catalog.Table(def.Owner), 0
		}
		if def != nil && table.Len() > 0 {
			sizes = append(sizes, metrics.TableSize{
				Schema: def.Schema, Table: def.Name, Partition: a.number, Primary: a.keeper.Serving(),
				Rows: int64(rows), Bytes: int64(table.Bytes()),
			})
		}
	}
	return sizes
}
