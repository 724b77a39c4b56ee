package store

import (
	"slices"

	"github.com/troupe-db/troupe/schema"
)

// Sample returns up to count rows from all over the table, for statistics; all of them if it has no more slots.
func (t *Table) Sample(count int) (rows []schema.Row) {
	slots := int(t.End())
	// Floyd's algorithm. Evenly spaced rows would never be neighbours, and so a
	// value that repeats in runs would look unique.
	chosen := map[Slot]bool{}
	for last := max(slots-count, 0); last < slots; last++ {
		slot := Slot(schema.HashInt(int64(last)) % uint64(last+1))
		if chosen[slot] {
			slot = Slot(last)
		}
		if chosen[slot] = true; t.IsLive(slot) {
			rows = append(rows, t.Read(slot, nil))
		}
	}
	return rows
}

// SlotsByKey lists the rows in the order of their keys, which unlike that of slots is the same on every copy.
func (t *Table) SlotsByKey() (slots []Slot) {
	for slot := range t.End() {
		if t.IsLive(slot) {
			slots = append(slots, slot)
		}
	}
	slices.SortFunc(slots, func(a, b Slot) int {
		for _, position := range t.def.KeyPositions() {
			if order := schema.Compare(t.Value(a, position), t.Value(b, position)); order != 0 {
				return order
			}
		}
		return 0
	})
	return slots
}

func (t *Table) check() error {
	live := 0
	for slot := range t.End() {
		if !t.IsLive(slot) {
			continue
		}
		live++
		if found, ok := t.Find(t.Read(slot, nil)); !ok || found != slot {
			return schema.Errorf(schema.CodeCorrupt, "the key of slot %d does not lead to it", slot)
		}
	}
	if live != t.rows || t.keys.count+len(t.free) != int(t.End()) {
		return schema.Errorf(schema.CodeCorrupt, "%d slots: %d live, %d counted, %d keyed, %d free", t.End(), live, t.rows, t.keys.count, len(t.free))
	}
	for _, x := range t.indexes {
		if err := x.check(); err != nil {
			return err
		}
	}
	return nil
}

func (x *index) check() error {
	var row extraction
	wanted, current, stray := 0, 0, 0
	for slot := range x.table.End() {
		wanted += len(row.readSlot(x, slot).extract(x).list)
	}
	x.tree.items.Ascend(func(it item) bool {
		switch key := x.tree.appendKey(nil, it); {
		case row.readSlot(x, it.slot).extract(x).has(key):
			current++
		case x.holds[heldItem{string(key), it.slot}] == nil:
			stray++
		}
		return true
	})
	if stray > 0 || x.built && current != wanted {
		return schema.Errorf(schema.CodeCorrupt, "index %s has %d items for %d keys, and %d strays", x.def.Name, current, wanted, stray)
	}
	return nil
}
