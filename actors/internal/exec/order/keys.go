package order

import (
	"bytes"
	"encoding/binary"
	"math"

	"github.com/troupe-db/troupe/actors/internal/exec/flow"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// Key is one column of an order.
type Key struct {
	Column     uint32
	Descending bool
	NullsLast  bool
}

// Keys is an order.
type Keys []Key

// KeysOf reads an order from a plan.
func KeysOf(plan []*messages.Operator_SortKey) Keys {
	keys := make(Keys, len(plan))
	for i, key := range plan {
		keys[i] = Key{Column: key.GetColumn(), Descending: key.GetDescending(), NullsLast: key.GetNullsLast()}
	}
	return keys
}

// Compare orders row i of a against row j of b.
func (keys Keys) Compare(a *schema.Batch, i int, b *schema.Batch, j int) int {
	for _, key := range keys {
		if order := key.Compare(a.Columns[key.Column], i, b.Columns[key.Column], j); order != 0 {
			return order
		}
	}
	return 0
}

// Compare orders row i of a against row j of b, whatever the key's column.
func (k Key) Compare(a *schema.Vector, i int, b *schema.Vector, j int) int {
	reversed := k.Descending
	if a.IsNull(i) || b.IsNull(j) {
		reversed = k.NullsLast
	}
	if reversed {
		return b.Compare(j, a, i)
	}
	return a.Compare(i, b, j)
}

// entry is a row and its rank: a number that sorts as the row's key does, though
// different keys may share one.
type entry struct {
	rank uint64
	row  int32
}

// A string's rank holds rankBytes of it, and then its remaining length, up to goesOn.
const (
	rankBytes = 7
	goesOn    = rankBytes + 1
)

// rank sets the rank of each entry. That of a string starts at offset, and that of a wide decimal is its low half if offset is not 0.
func (k Key) rank(v *schema.Vector, entries []entry, offset int) {
	var flip uint64
	if k.Descending {
		flip = math.MaxUint64
	}
	switch kind := v.Type.Kind; {
	case kind.IsBytes():
		for i, e := range entries {
			text := v.Bytes(int(e.row))
			entries[i].rank = rankOfBytes(text[min(offset, len(text)):]) ^ flip
		}
	case kind.IsFloat():
		for i, e := range entries {
			entries[i].rank = rankOfFloat(v.Floats[e.row]) ^ flip
		}
	case v.IsHuge():
		for i, e := range entries {
			entries[i].rank = rankOfFloat(v.Huge[e.row].InexactFloat64()) ^ flip
		}
	default:
		ints := v.Ints
		if v.IsWide() && offset == 0 {
			ints = v.Highs
		}
		for i, e := range entries {
			entries[i].rank = uint64(ints[e.row]) ^ 1<<63 ^ flip
		}
	}
}

func rankOfBytes(text []byte) uint64 {
	if len(text) >= goesOn {
		return binary.BigEndian.Uint64(text)&^0xFF | goesOn
	}
	rank := uint64(len(text))
	for i, b := range text {
		rank |= uint64(b) << (8 * (rankBytes - i))
	}
	return rank
}

func rankOfFloat(f float64) uint64 {
	return uint64(schema.FloatOrder(f+0)) ^ 1<<63 // Adding zero makes -0 positive.
}

// MarkChanges sets the flag of each row that differs in some key from the row before it.
func (keys Keys) MarkChanges(batch *schema.Batch, changes []bool) {
	for _, key := range keys {
		switch v := batch.Columns[key.Column]; {
		case v.IsPlainInts() && !v.HasNulls():
			for row := 1; row < batch.Len; row++ {
				changes[row] = flow.Count(changes[row])|flow.Count(v.Ints[row] != v.Ints[row-1]) != 0
			}
		case v.Type.Kind.IsBytes() && !v.HasNulls():
			for row := 1; row < batch.Len; row++ {
				changes[row] = changes[row] || !bytes.Equal(v.Bytes(row), v.Bytes(row-1))
			}
		default:
			for row := 1; row < batch.Len; row++ {
				changes[row] = changes[row] || v.Compare(row, v, row-1) != 0
			}
		}
	}
}
