package store

import (
	"bytes"
	"slices"

	"github.com/troupe-db/troupe/schema"
)

// index has an item for each key of each live row, and for each other key of a
// before-image. A reader therefore checks that the row it sees has the item's key.
type index struct {
	table *Table
	def   schema.Index
	tree  *keyTree
	// extractor is nil for a plain index, where a row's one key is its columns.
	extractor Extractor
	// holds has the items that are kept for the sake of before-images.
	holds map[heldItem]*hold
	// Until the index is built, only the slots below reached have their items.
	built   bool
	reached Slot
	// failure is the first row that the build of a unique or key index could not admit.
	failure error

	oldKey, newKey []byte
	before, after  extraction
}

type heldItem struct {
	key  string
	slot Slot
}

type hold struct {
	changes int
	// current is set while the slot's live row has the key as well.
	current bool
}

type retainedItem struct {
	index *index
	heldItem
}

// AppendIndexKey appends a row's key in an index.
func AppendIndexKey(dst []byte, def *schema.Table, index *schema.Index, row schema.Row) []byte {
	for _, column := range index.Columns {
		dst = schema.AppendOrderedKey(dst, row[def.Position(column.Column)], column.Descending)
	}
	return dst
}

// appendRowKey appends nothing for a nil row; a real key is never empty.
func (x *index) appendRowKey(dst []byte, row schema.Row) []byte {
	if row == nil {
		return dst
	}
	return AppendIndexKey(dst, x.table.def, &x.def, row)
}

// appendSlotKey appends nothing for a slot that is not live.
func (x *index) appendSlotKey(dst []byte, slot Slot) []byte {
	if !x.table.IsLive(slot) {
		return dst
	}
	for _, column := range x.def.Columns {
		dst = schema.AppendOrderedKey(dst, x.table.Value(slot, x.table.def.Position(column.Column)), column.Descending)
	}
	return dst
}

// update is called just before a slot gets a row, or none.
func (x *index) update(slot Slot, row schema.Row, undo *change) {
	if !x.built && slot >= x.reached {
		return
	}
	if x.extractor != nil {
		x.updateExtracted(slot, row, undo)
		return
	}
	x.oldKey, x.newKey = x.appendSlotKey(x.oldKey[:0], slot), x.appendRowKey(x.newKey[:0], row)
	if bytes.Equal(x.oldKey, x.newKey) {
		return
	}
	if len(x.newKey) > 0 {
		x.enter(x.newKey, slot)
	}
	if len(x.oldKey) > 0 {
		x.retire(x.oldKey, slot, undo)
	}
}

// enter adds a key of a slot's live row.
func (x *index) enter(key []byte, slot Slot) {
	if x.holds != nil {
		if kept := x.holds[heldItem{string(key), slot}]; kept != nil {
			kept.current = true
		}
	}
	x.tree.insert(key, slot)
}

// retire removes a key that a slot's row no longer has, at once or else when undo is dropped.
func (x *index) retire(key []byte, slot Slot, undo *change) {
	if undo == nil {
		x.tree.remove(key, slot)
		return
	}
	if x.holds == nil {
		x.holds = map[heldItem]*hold{}
	}
	held := heldItem{string(key), slot}
	kept := x.holds[held]
	if kept == nil {
		kept = &hold{}
		x.holds[held] = kept
	}
	kept.changes, kept.current = kept.changes+1, false
	undo.retained = append(undo.retained, retainedItem{x, held})
}

func (r retainedItem) release() {
	x := r.index
	kept := x.holds[r.heldItem]
	if kept.changes--; kept.changes > 0 {
		return
	}
	if delete(x.holds, r.heldItem); len(x.holds) == 0 {
		x.holds = nil
	}
	if !kept.current {
		x.tree.remove([]byte(r.key), r.slot)
	}
}

func (x *index) reset() { x.tree, x.reached = newKeyTree(), 0 }

// build enters up to count more slots.
func (x *index) build(count int) {
	var row schema.Row
	for ; count > 0 && x.reached < x.table.End(); count, x.reached = count-1, x.reached+1 {
		slot := x.reached
		c, at := x.table.place(slot)
		for undo := c.undo[uint16(at)]; undo != nil; undo = undo.older {
			for _, key := range x.before.readRow(x, undo.before).extract(x).list {
				x.tree.insert(key, slot)
				x.retire(key, slot, undo)
			}
		}
		if !c.live.has(at) {
			continue
		}
		if x.def.Unique && x.failure == nil {
			row = x.table.Read(slot, row)
			x.holders(row, func(other Slot) bool {
				if other != slot {
					x.failure = ErrDuplicate(x.table.def, &x.def, row)
				}
				return x.failure == nil
			})
		}
		for _, key := range x.after.readSlot(x, slot).extract(x).list {
			x.enter(key, slot)
			if x.def.Kind == schema.KeyIndex && x.failure == nil {
				x.failure = ErrNotKey(x.table.def, &x.def, x.table.Read(slot, nil))
			}
		}
	}
	x.built = x.reached >= x.table.End()
}

// holders visits the live slots that have the row's key. A key with a NULL equals no other.
func (x *index) holders(row schema.Row, visit func(Slot) bool) {
	if slices.ContainsFunc(x.def.Columns, func(c schema.IndexColumn) bool { return row[x.table.def.Position(c.Column)].IsNull() }) {
		return
	}
	x.newKey = x.appendRowKey(x.newKey[:0], row)
	x.tree.ascend(x.newKey, 0, func(it item) bool {
		if x.oldKey = x.tree.appendKey(x.oldKey[:0], it); !bytes.Equal(x.oldKey, x.newKey) {
			return false
		}
		x.oldKey = x.appendSlotKey(x.oldKey[:0], it.slot)
		return !bytes.Equal(x.oldKey, x.newKey) || visit(it.slot)
	})
}

// Holders visits the live slots whose rows equal this one in all the columns
// of an index, none of them NULL, until visit returns false. Only the writer may call it.
func (t *Table) Holders(id schema.IndexID, row schema.Row, visit func(Slot) bool) {
	if x := t.index(id); x != nil {
		x.holders(row, visit)
	}
}

// IndexState reports whether an index is built, and the row that made its build fail, if any.
func (t *Table) IndexState(id schema.IndexID) (built bool, failure error) {
	if x := t.index(id); x != nil {
		return x.built, x.failure
	}
	return false, nil
}

// ErrDuplicate refuses a row that repeats a value of a unique index.
func ErrDuplicate(def *schema.Table, index *schema.Index, row schema.Row) error {
	return def.ErrDuplicateIn(index, def.IndexedValues(index, row).String())
}

// ErrNotKey refuses a row for which the expression of a key index is not the key.
func ErrNotKey(def *schema.Table, index *schema.Index, row schema.Row) error {
	return schema.Errorf(schema.CodeCheck, "row %s of table %s breaks key index %s: %s is not its key", def.KeyOf(row), def.Name, index.Name, index.Expression)
}

func (t *Table) index(id schema.IndexID) *index {
	for _, x := range t.indexes {
		if x.def.ID == id {
			return x
		}
	}
	return nil
}

func (t *Table) unbuiltIndexes() (unbuilt []*index) {
	for _, x := range t.indexes {
		if !x.built {
			unbuilt = append(unbuilt, x)
		}
	}
	return unbuilt
}
