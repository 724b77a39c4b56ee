package entries

import (
	"bytes"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// deriveClaims returns what the present stage's writes need of claims tables, by partition.
func (w *workspace) deriveClaims() []*messages.Change {
	claims := changeList{partitions: w.machine.partitions}
	for _, revised := range w.staged() {
		e, t := revised.entry, revised.entry.table
		if len(t.claimed) == 0 {
			continue
		}
		key := e.keyRow()
		existed, exists := w.read(e, revised.previous, key, t.before), w.read(e, e.draft, key, t.present)
		for _, index := range t.claimed {
			var before, after []byte
			if existed {
				before = t.uniqueValue(nil, index, t.before)
			}
			if exists {
				after = t.uniqueValue(nil, index, t.present)
			}
			changed := !bytes.Equal(before, after)
			if changed {
				w.addClaim(&claims, messages.Change_RELEASE, index, before, t, t.before)
			}
			if changed || t.Deadline(t.before) != t.Deadline(t.present) {
				w.addClaim(&claims, messages.Change_CLAIM, index, after, t, t.present)
			}
		}
	}
	return claims.changes
}

// claimsOfReads claims one index's values for all the rows read, which may be older than the index.
func (w *workspace) claimsOfReads(id schema.IndexID) []*messages.Change {
	claims := changeList{partitions: w.machine.partitions}
	for _, e := range w.reads.entries {
		t := e.table
		if index := t.Index(id); index != nil && index.Claims != 0 && w.read(e, e.draft, e.keyRow(), t.present) {
			w.addClaim(&claims, messages.Change_CLAIM, index, t.uniqueValue(nil, index, t.present), t, t.present)
		}
	}
	return claims.changes
}

func (w *workspace) addClaim(claims *changeList, kind messages.Change_Kind, index *schema.Index, value []byte, t *table, owner schema.Row) {
	if value == nil {
		return
	}
	table := w.machine.catalog.Table(index.Claims)
	claim := schema.Row{
		schema.ClaimValue:    schema.BytesValue(schema.Binary, value),
		schema.ClaimOwner:    schema.BytesValue(schema.Binary, t.AppendRowKey(nil, owner)),
		schema.ClaimDeadline: schema.IntValue(int64(t.Deadline(owner))),
	}
	if kind == messages.Change_CLAIM {
		claim[schema.ClaimText] = schema.StringValue(t.IndexedValues(index, owner).String())
	}
	claims.add(table, kind, claim, table.Pack)
}

// stageClaim claims or releases the incoming row of a claims table.
func (w *workspace) stageClaim(t *table, kind messages.Change_Kind) error {
	found, err := w.get(t, t.incoming)
	if err != nil {
		return err
	}
	owns := found && schema.Equal(t.present[schema.ClaimOwner], t.incoming[schema.ClaimOwner])
	switch {
	case kind == messages.Change_RELEASE && owns:
		return w.remove(t, t.incoming)
	case kind == messages.Change_RELEASE || owns && t.Deadline(t.present) == t.Deadline(t.incoming):
		return nil
	case owns: // It gets its row's new deadline.
	case found && w.at != 0 && t.rows.ChangedSince(t.incoming, w.at):
		return t.errChanged()
	case found:
		owner := w.machine.tables[t.Owner]
		return owner.ErrDuplicateIn(owner.IndexClaimedIn(t.ID), t.incoming[schema.ClaimText].String())
	}
	t.incoming[schema.ClaimText] = schema.Value{}
	return w.put(t, t.incoming)
}
