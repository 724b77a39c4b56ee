package store

import "github.com/troupe-db/troupe/schema"

// hasExpired reports that a view at a version must not see a row. A view at schema.Latest has no time, and sees them all.
func (t *Table) hasExpired(row rowRef, at schema.Version) bool {
	switch {
	case t.def.Expiry == 0 || at == schema.Latest:
		return false
	case row.image != nil:
		return t.def.Deadline(row.image) <= at
	}
	return schema.Version(t.Value(row.slot, t.def.Position(t.def.Expiry)).Int()) <= at
}

// hideExpired takes the rows that have expired by a version out of the block.
func (b *Block) hideExpired(at schema.Version) error {
	if b.table.def.Expiry == 0 || at == schema.Latest {
		return nil
	}
	return b.Narrow(&Condition{Column: b.table.def.Expiry, Low: schema.IntValue(int64(at)), LowOpen: true})
}

// Expired returns, in order, the rows that have expired by a version, from a slot below End up to next.
// It looks at no more than one chunk.
func (t *Table) Expired(from Slot, at schema.Version, most int) (slots []Slot, next Slot) {
	c, first := t.place(from)
	var rows selection
	end, start := c.selectLive(&rows, first, nil), from-Slot(first)
	position := t.def.Position(t.def.Expiry)
	if rows.count > 0 {
		c.columns[position].narrow(&rows, t.def.Columns[position].Type, &Condition{High: schema.IntValue(int64(at))})
	}
	for i := range rows.count {
		if i == most {
			return slots, start + Slot(rows.at(i))
		}
		slots = append(slots, start+Slot(rows.at(i)))
	}
	return slots, start + Slot(end)
}
