package simulator

import (
	"fmt"
	"slices"

	"github.com/troupe-db/troupe/actors/internal/keeper"
)

// inSync returns the copies of a partition that are in sync and running.
func (w *world) inSync(partition int) (copies []*keeper.Keeper) {
	for _, id := range w.placement.Map.Partitions[partition].InSync {
		if p := w.process(id); p != nil {
			copies = append(copies, p.copies[partition])
		}
	}
	return copies
}

// audit checks, after each step of a partition, that any copy which could be
// promoted holds all that a primary has ever taken to be safe.
func (w *world) audit(partition int) {
	if w.sabotage != (sabotage{}) || !w.placement.Placed() {
		return // sabotage is to be caught by what clients see
	}
	safe := &w.safe[partition]
	for _, n := range w.nodes {
		if p := n.process; p != nil && p.copies[partition].Settled() && p.copies[partition].End().Sequence > safe.Sequence {
			*safe = p.copies[partition].End()
		}
	}
	for _, id := range w.placement.Map.Partitions[partition].InSync {
		if p := w.process(id); p != nil && !p.copies[partition].Reached(*safe) {
			w.fail("%s is in sync for partition %d with %+v, and lacks %v", id, partition, p.copies[partition].Status(), *safe)
		}
	}
}

// level reports whether the copies of each partition have come equally far.
func (w *world) level() bool {
	for partition := range w.partitions + 1 {
		copies := w.inSync(partition)
		if slices.ContainsFunc(copies, func(k *keeper.Keeper) bool { return k.End() != copies[0].End() }) {
			return false
		}
	}
	return true
}

// compareCopies checks that copies which are level hold the same rows.
func (w *world) compareCopies() {
	for partition := range w.partitions + 1 {
		copies := w.inSync(partition)
		for _, k := range copies {
			if err := k.Held().Store().Check(); err != nil {
				w.fail("a copy of partition %d is corrupt: %v", partition, err)
			}
			if got, want := rowsOf(k), rowsOf(copies[0]); !slices.Equal(got, want) {
				w.fail("the copies of partition %d differ: %v and %v", partition, got, want)
			}
		}
	}
}

func rowsOf(k *keeper.Keeper) (rows []string) {
	for place, table := range k.Held().Store().Tables() {
		for slot := range table.End() {
			if table.IsLive(slot) {
				rows = append(rows, fmt.Sprint(place, table.Read(slot, nil)))
			}
		}
	}
	slices.Sort(rows)
	return rows
}
