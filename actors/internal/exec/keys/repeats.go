package keys

import (
	"github.com/troupe-db/troupe/actors/internal/exec/flow"
	"github.com/troupe-db/troupe/schema"
)

// repeats is the short cut for a batch in which a row mostly has the key of the row before,
// as the lines of an order do. Only the first row of each such stretch has to be hashed.
type repeats struct {
	keys []int64
	// rows holds each sample's row in the batch.
	rows   []int32
	picker flow.Picker
}

// suit reports whether the short cut pays, judging by the batch's first rows.
func (r *repeats) suit(keys *schema.Batch) bool {
	const judged = 32
	v := keys.Columns[0]
	if len(keys.Columns) > 1 || keys.Len <= judged || !v.IsPlainInts() || v.HasNulls() {
		return false
	}
	repeated := 0
	for i, key := range v.Ints[:judged] {
		repeated += flow.Count(key == v.Ints[i+1])
	}
	return 2*repeated >= judged
}

// samples returns the first row of each stretch.
func (r *repeats) samples(keys *schema.Batch) *schema.Batch {
	r.keys = keys.Columns[0].Ints[:keys.Len]
	rows, kept, before := schema.Sized(r.rows, keys.Len), 0, ^r.keys[0]
	for i, key := range r.keys {
		rows[kept] = int32(i)
		kept, before = kept+flow.Count(key != before), key
	}
	r.rows = rows[:kept]
	return r.picker.Gather(keys, r.rows)
}

// spread goes backwards, so that it overwrites no number that it still needs.
func (r *repeats) spread(ids []int32) []int32 {
	keys, sample := r.keys[:len(ids)], len(r.rows)-1
	for i := len(ids) - 1; i > 0; i-- {
		ids[i] = ids[sample]
		sample -= flow.Count(keys[i] != keys[i-1])
	}
	return r.rows
}
