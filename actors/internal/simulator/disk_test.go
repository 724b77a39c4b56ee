package simulator

import (
	"time"

	"github.com/troupe-db/troupe/actors/internal/keeper"
	"github.com/troupe-db/troupe/actors/internal/replica"
)

// disk is what one copy has written. It keeps the promises of package wal, and no more.
type disk struct {
	// log holds entries and, as zero entries, voids. A ticket is an index plus one.
	log    []replica.Entry
	synced int
	saved  checkpoint

	process   *process
	partition int
	voids     int
	syncing   bool
}

type checkpoint struct {
	ticket int
	at     replica.Position
	chunks [][]byte
}

func (d *disk) Err() error { return nil }

func (d *disk) Write(entry replica.Entry) uint64 {
	d.log = append(d.log, entry)
	d.sync()
	return uint64(len(d.log))
}

func (d *disk) Void() {
	d.voids++
	d.Write(replica.Entry{})
}

func (d *disk) sync() {
	if d.syncing || d.synced == len(d.log) {
		return
	}
	d.syncing = true
	w, ticket := d.process.world, len(d.log)
	report := func() { d.process.turn(d.partition, func(k *keeper.Keeper) { k.Synced(uint64(ticket)) }) }
	if w.sabotage.earlySyncs {
		d.process.after(0, report)
	}
	d.process.after(10*w.latency()/3, func() {
		d.syncing, d.synced = false, max(d.synced, ticket)
		d.sync()
		report()
		if w.chance(0.03) {
			d.Checkpoint()
		}
	})
}

// Checkpoint saves the copy a chunk at a time, while it goes on changing.
func (d *disk) Checkpoint() {
	p := d.process
	p.after(p.world.upTo(20*time.Millisecond), func() {
		p.turn(d.partition, func(k *keeper.Keeper) {
			at, export := k.Snapshot()
			d.save(checkpoint{ticket: len(d.log), at: at}, export, d.voids)
		})
	})
}

func (d *disk) save(draft checkpoint, export replica.Export, voids int) {
	p := d.process
	p.after(p.world.upTo(20*time.Millisecond), func() {
		if export != nil {
			chunk, last := export.Next()
			draft.chunks = append(draft.chunks, chunk)
			if last {
				export.Close()
				export = nil
			}
			d.save(draft, export, voids)
			return
		}
		if draft.ticket >= d.saved.ticket {
			d.saved, d.synced = draft, max(d.synced, draft.ticket)
		}
		if voids == d.voids {
			p.turn(d.partition, func(k *keeper.Keeper) { k.Checkpointed(draft.at) })
		}
	})
}

// crash loses some of what was not synced.
func (d *disk) crash() {
	d.log = d.log[:d.synced+d.process.world.random.IntN(len(d.log)-d.synced+1)]
	d.synced, d.syncing = len(d.log), false
}

func (d *disk) recover(p *process, partition int) {
	d.process, d.partition = p, partition
	k := p.copies[partition]
	check := func(err error) {
		if err != nil {
			p.world.fail("%s cannot recover partition %d: %v", p.id, partition, err)
		}
	}
	for _, chunk := range d.saved.chunks {
		check(k.Import(chunk))
	}
	k.Restore(d.saved.at)
	for _, entry := range d.log[d.saved.ticket:] {
		if entry.Position == (replica.Position{}) {
			k.Restore(entry.Position)
		} else {
			check(k.Replay(entry))
		}
	}
}
