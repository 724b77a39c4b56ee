package client

import (
	"context"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// batcher gathers packed rows by partition and sends them in the background, one
// batch a partition at a time, so that rows with one key apply in order.
type batcher struct {
	ctx   context.Context
	via   runner
	table *tableHandle
	// def is the definition that the rows are packed for.
	def   *schema.Table
	kind  messages.KeyRequest_Operation
	lanes []lane
	// err is the first failure, after which nothing more is sent.
	err error
}

// lane is one partition's batch being filled, and the one on its way.
type lane struct {
	filling, sent []byte
	// done has the outcome of sent; nil while nothing is on its way.
	done chan error
}

func newBatcher(ctx context.Context, via runner, table *tableHandle, def *schema.Table, kind messages.KeyRequest_Operation) batcher {
	return batcher{ctx: ctx, via: via, table: table, def: def, kind: kind, lanes: make([]lane, table.grid.Partitions()+1)}
}

func (b *batcher) add(partition int, packed []byte) error {
	if b.err != nil {
		return b.err
	}
	lane := &b.lanes[partition]
	if lane.filling = append(lane.filling, packed...); len(lane.filling) >= batchBytes {
		b.send(partition)
	}
	return b.err
}

// Flush waits until everything added so far is acknowledged.
func (b *batcher) Flush() error {
	for partition := range b.lanes {
		b.send(partition)
	}
	for partition := range b.lanes {
		b.await(&b.lanes[partition])
	}
	return b.err
}

// Close flushes, and refuses anything added later.
func (b *batcher) Close() error {
	if b.lanes == nil {
		return nil
	}
	err := b.Flush()
	b.lanes, b.err = nil, schema.Errorf(ErrClosed, "the loader is closed")
	return err
}

func (b *batcher) send(partition int) {
	lane := &b.lanes[partition]
	if b.await(lane); b.err != nil || len(lane.filling) == 0 {
		return
	}
	lane.sent, lane.filling, lane.done = lane.filling, lane.sent[:0], make(chan error, 1)
	request, done := &messages.KeyRequest{}, lane.done
	address(request, b.def, b.kind, partition, lane.sent)
	go func() {
		_, err := b.via.runKeys(b.ctx, b.table, request)
		done <- err
	}()
}

func (b *batcher) await(lane *lane) {
	if lane.done == nil {
		return
	}
	if err := <-lane.done; b.err == nil {
		b.err = err
	}
	lane.done = nil
}
