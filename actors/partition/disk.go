package partition

import (
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"github.com/troupe-db/troupe/actors/internal/replica"
	"github.com/troupe-db/troupe/actors/internal/wal"
)

// compactionInterval is how often the log's size is looked at, and how soon a
// checkpoint that failed is tried again.
const compactionInterval = time.Second

// disk is one partition's share of the node's log.
type disk struct {
	host      *Host
	partition uint32
	// voids counts the times that the copy has disowned what it wrote.
	voids int

	syncedTicket    atomic.Uint64
	wantsCheckpoint atomic.Bool
}

// Write implements [replica.Disk].
func (d *disk) Write(entry replica.Entry) uint64 { return d.host.log.Write(d.partition, entry) }

// Void implements [replica.Disk].
func (d *disk) Void() {
	d.voids++
	d.host.log.Void(d.partition)
}

// Checkpoint implements [replica.Disk].
func (d *disk) Checkpoint() {
	d.Void() // a checkpoint begun while the snapshot was arriving is of an empty copy
	d.wantsCheckpoint.Store(true)
	select {
	case d.host.checkpointWanted <- struct{}{}:
	default:
	}
}

// Err implements keeper.Disk.
func (d *disk) Err() error { return d.host.log.Err() }

func (h *Host) synced(partition uint32, ticket uint64) {
	a := h.find(int(partition))
	for known := a.disk.syncedTicket.Load(); known < ticket; known = a.disk.syncedTicket.Load() {
		a.disk.syncedTicket.CompareAndSwap(known, ticket)
	}
	a.mailbox.PostUserMessage(synced{})
}

// saveCheckpoints saves the copies that came by snapshot, and those that keep
// old log files alive. One at a time, so that writes keep most of the disk.
func (h *Host) saveCheckpoints() {
	ticker := time.NewTicker(compactionInterval)
	defer ticker.Stop()
	for {
		select {
		case <-h.lifetime.Done():
			return
		case <-h.checkpointWanted:
		case <-ticker.C:
		}
		if err := h.compact(); err != nil && h.lifetime.Err() == nil {
			h.config.Logger.Error("cannot save a checkpoint", "error", err)
		}
	}
}

func (h *Host) compact() error {
	if h.log.Overgrown() && len(h.log.Laggards()) == 0 {
		if err := h.log.Rotate(); err != nil {
			return err
		}
	}
	laggards := h.log.Laggards()
	for _, a := range h.all() {
		wanted := a.disk.wantsCheckpoint.Swap(false)
		if !wanted && !slices.Contains(laggards, a.disk.partition) {
			continue
		}
		if err := a.checkpoint(); err != nil {
			if wanted {
				a.disk.wantsCheckpoint.Store(true)
			}
			return err
		}
	}
	return nil
}

var errCopyFailed = errors.New("the copy failed while it was being saved")

// checkpoint saves the copy. It runs beside the actor, which it asks for one
// chunk at a time.
func (a *partitionActor) checkpoint() error {
	snapshot := wal.Snapshot{Partition: a.disk.partition}
	var export replica.Export
	var voids int
	sound := false
	a.call(func() {
		if a.keeper.Status().Fault == nil {
			snapshot.Position, export = a.keeper.Snapshot()
			snapshot.Ticket, voids, sound = a.host.log.Ticket(), a.disk.voids, true
		}
	})
	if !sound {
		return nil // what is on disk is better than what is in memory
	}
	if export != nil {
		defer a.call(export.Close)
	}
	snapshot.Next = func() (chunk []byte, last bool, err error) {
		err = errCopyFailed
		a.call(func() {
			if a.keeper.Status().Fault == nil {
				chunk, last = export.Next()
				err = a.host.lifetime.Err()
			}
		})
		return chunk, last, err
	}
	if err := a.host.log.Checkpoint(snapshot); err != nil {
		return err
	}
	a.call(func() {
		if voids == a.disk.voids {
			a.keeper.Checkpointed(snapshot.Position)
		}
	})
	return nil
}
