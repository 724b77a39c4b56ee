package store

import (
	"bytes"
	"slices"

	"github.com/troupe-db/troupe/schema"
)

// KeyRange is the index keys from Low up to but not including High; a nil High
// has no end. Build them with schema.AppendOrderedKey and schema.KeyEnd.
type KeyRange struct {
	Low, High []byte
	// Exact says that Low is a whole key, and the only one in the range.
	Exact bool
}

func (r KeyRange) holds(key []byte) bool {
	return bytes.Compare(key, r.Low) >= 0 && (r.High == nil || bytes.Compare(key, r.High) < 0)
}

// firstBudget is how many items the first block may visit. It is small for the sake of LIMIT.
const firstBudget = 12

type indexPosition struct {
	index   *index
	ranges  []KeyRange
	reverse bool
	// Once the current range is entered, key and slot are the first item not yet visited.
	entered bool
	key     []byte
	slot    Slot
	// budget is how many items a block may visit.
	budget int
	// own has the overlay's rows in key order, and pending those of the current range that are still to come.
	own, pending []keyedRow
	spare        []byte
}

type keyedRow struct {
	key []byte
	row schema.Row
}

// ScanIndex opens the cursor on the rows in the given ranges of a plain index. It takes
// the ranges as they are listed, and each in key order or, if reverse, against it.
func (c *Cursor) ScanIndex(view View, def *schema.Table, id schema.IndexID, ranges []KeyRange, reverse bool) error {
	if err := c.open(view, def, (*Cursor).fillFromIndex); err != nil {
		return err
	}
	x, err := c.readableIndex(id)
	if err != nil {
		return err
	}
	c.own = view.ownWrites(x.table)
	c.index = indexPosition{index: x, ranges: ranges, reverse: reverse, budget: firstBudget, key: c.index.key, spare: c.index.spare}
	for _, row := range c.own.rows {
		c.index.own = append(c.index.own, keyedRow{x.appendRowKey(nil, row), row})
	}
	slices.SortStableFunc(c.index.own, func(a, b keyedRow) int { return bytes.Compare(a.key, b.key) })
	return nil
}

func (c *Cursor) readableIndex(id schema.IndexID) (*index, error) {
	x := c.block.table.index(id)
	if x == nil || !x.built {
		return nil, errChanged(c.block.planned)
	}
	for _, column := range x.def.Columns {
		if err := c.requireStoredAlike(column.Column); err != nil {
			return nil, err
		}
	}
	return x, nil
}

func (c *Cursor) fillFromIndex() (bool, error) {
	at := &c.index
	if c.next == len(at.ranges) {
		return false, nil
	}
	if c.block.table.index(at.index.def.ID) != at.index {
		return false, errChanged(c.block.planned)
	}
	for budget := at.budget; budget > 0 && c.next < len(at.ranges); budget-- {
		if !c.walkRange(&budget) {
			break
		}
		c.next, at.entered = c.next+1, false
	}
	if at.budget == firstBudget {
		c.block.prefetch()
	}
	at.budget = min(4*at.budget, maxScatteredRows)
	return true, nil
}

// walkRange adds rows of the current range while the budget lasts, and reports whether it reached the range's end.
func (c *Cursor) walkRange(budget *int) (finished bool) {
	at, bounds := &c.index, c.index.ranges[c.next]
	from, slot := at.key, at.slot
	if !at.entered {
		at.entered, at.pending = true, at.ownRowsIn(bounds)
		if from, slot = bounds.Low, 0; at.reverse {
			from = bounds.High
		}
	}
	finished = true
	visit := func(it item) bool {
		if at.key = at.index.tree.appendKey(at.key[:0], it); !bounds.holds(at.key) {
			// Going down, the search may land on High itself.
			return at.reverse && bytes.Equal(at.key, bounds.High)
		}
		if *budget--; *budget < 0 || !c.addOwnRowsBefore(at.key) {
			at.slot, finished = it.slot, false
			return false
		}
		c.addIfVisible(it.slot)
		return true
	}
	tree, before := at.index.tree, *budget
	switch {
	case bounds.Exact && !tree.filter.mayHave(hashKey(bounds.Low)):
	case at.reverse:
		tree.descend(from, slot, visit)
	default:
		tree.ascend(from, slot, visit)
	}
	if bounds.Exact && *budget == before && !c.block.table.def.Replicated {
		tree.noteMiss()
	}
	if finished && !c.addOwnRowsBefore(nil) {
		at.skipToEnd()
		return false
	}
	return finished
}

// skipToEnd makes the walk resume past the last item of a range, when only the overlay's rows remain.
func (at *indexPosition) skipToEnd() {
	at.key, at.slot = append(at.key[:0], schema.KeyEnd), 0
	if at.reverse {
		at.key = append(at.key[:0], 0)
	}
}

func (at *indexPosition) ownRowsIn(bounds KeyRange) (rows []keyedRow) {
	first, _ := slices.BinarySearchFunc(at.own, bounds.Low, func(r keyedRow, key []byte) int { return bytes.Compare(r.key, key) })
	for ; first < len(at.own) && bounds.holds(at.own[first].key); first++ {
		rows = append(rows, at.own[first])
	}
	if at.reverse {
		slices.Reverse(rows)
	}
	return rows
}

// addOwnRowsBefore adds the overlay's rows that precede key, or all for nil, and reports whether the block has room left.
func (c *Cursor) addOwnRowsBefore(key []byte) bool {
	for at := &c.index; !c.block.isFull(maxScatteredRows); at.pending = at.pending[1:] {
		if len(at.pending) == 0 || key != nil && bytes.Compare(at.pending[0].key, key) > 0 != at.reverse {
			return true
		}
		c.block.add(rowRef{image: Adapt(at.pending[0].row, c.own.def, c.block.table.def), origin: int32(c.next)})
	}
	return false
}

func (c *Cursor) addIfVisible(slot Slot) {
	at := &c.index
	found, visible := c.view.resolve(c.block.table, slot)
	if !visible || c.own.shadows(slot) {
		return
	}
	if at.index.holds != nil {
		if found.image != nil {
			at.spare = at.index.appendRowKey(at.spare[:0], found.image)
		} else {
			at.spare = at.index.appendSlotKey(at.spare[:0], slot)
		}
		if !bytes.Equal(at.spare, at.key) {
			return
		}
	}
	found.origin = int32(c.next)
	c.block.add(found)
}
