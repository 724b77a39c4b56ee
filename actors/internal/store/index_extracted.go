package store

import (
	"bytes"
	"slices"

	"github.com/troupe-db/troupe/schema"
)

// Extractor adds the keys that a row has in an index: any number, in any order, with repeats or not.
// Values has the row's value for each of the index's Columns, and must always give the same keys.
// Only the store's writer calls it.
type Extractor func(values schema.Row, keys *Keys)

// Extractors makes the Extractor of an index that is not plain.
type Extractors func(*schema.Table, *schema.Index) Extractor

// Keys collects the keys of one row.
type Keys struct {
	list [][]byte
	data []byte
}

// Add copies a key, which is not empty and does not start with schema.KeyEnd.
func (k *Keys) Add(key []byte) {
	start := len(k.data)
	k.data = append(k.data, key...)
	k.list = append(k.list, k.data[start:])
}

func (k *Keys) has(key []byte) bool {
	_, found := slices.BinarySearchFunc(k.list, key, bytes.Compare)
	return found
}

// extraction is the memory that an index reuses to find one row's keys.
type extraction struct {
	// values is empty if there is no row.
	values schema.Row
	keys   Keys
}

func (e *extraction) readRow(x *index, row schema.Row) *extraction {
	e.values = e.values[:0]
	for i := 0; row != nil && i < len(x.def.Columns); i++ {
		e.values = append(e.values, row[x.table.def.Position(x.def.Columns[i].Column)])
	}
	return e
}

func (e *extraction) readSlot(x *index, slot Slot) *extraction {
	e.values = e.values[:0]
	for i := 0; x.table.IsLive(slot) && i < len(x.def.Columns); i++ {
		e.values = append(e.values, x.table.Value(slot, x.table.def.Position(x.def.Columns[i].Column)))
	}
	return e
}

// extract returns the keys of the row that was read, in order and once each.
func (e *extraction) extract(x *index) *Keys {
	keys := &e.keys
	keys.list, keys.data = keys.list[:0], keys.data[:0]
	switch {
	case len(e.values) == 0:
	case x.extractor != nil:
		x.extractor(e.values, keys)
		slices.SortFunc(keys.list, bytes.Compare)
		keys.list = slices.CompactFunc(keys.list, bytes.Equal)
	default:
		for i, value := range e.values {
			keys.data = schema.AppendOrderedKey(keys.data, value, x.def.Columns[i].Descending)
		}
		keys.list = append(keys.list, keys.data)
	}
	return keys
}

// updateExtracted touches only the items that differ between the slot's row and the new one.
func (x *index) updateExtracted(slot Slot, row schema.Row, undo *change) {
	x.before.readSlot(x, slot)
	if x.after.readRow(x, row); slices.Equal(x.before.values, x.after.values) {
		return
	}
	before, after := x.before.extract(x), x.after.extract(x)
	for _, key := range after.list {
		if !before.has(key) {
			x.enter(key, slot)
		}
	}
	for _, key := range before.list {
		if !after.has(key) {
			x.retire(key, slot, undo)
		}
	}
}
