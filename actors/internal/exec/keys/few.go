package keys

import (
	"slices"

	"github.com/troupe-db/troupe/actors/internal/exec/flow"
	"github.com/troupe-db/troupe/schema"
)

// maxCodes is the most combinations of values for which fewKeys is used; a code fits a byte.
const maxCodes = 256

// fewKeys is the short cut for a batch whose keys are dictionary codes or small
// integers. It gives each row a one-byte code, so that only one sample row for
// each code has to be hashed.
type fewKeys struct {
	codes    []uint8
	combined []uint8
	count    int
	// rows holds each sample's row in the batch.
	rows   []int32
	picker flow.Picker
}

// encode gives the rows their codes, or reports that there would be too many.
func (f *fewKeys) encode(keys *schema.Batch) bool {
	most := min(maxCodes, keys.Len/2)
	if first := keys.Columns[0]; len(keys.Columns) == 1 && first.IsCoded() && !first.HasNulls() {
		f.codes, f.count = first.Codes, len(first.Spans)
		return f.count <= most
	}
	f.count = 1
	for i, column := range keys.Columns {
		least, values := spanOf(column, most/f.count)
		if values == 0 {
			return false
		}
		if i == 0 {
			f.combined = flow.Extended(f.combined[:0], keys.Len)
		}
		f.combine(column, least, uint8(values))
		f.count *= values
	}
	f.codes = f.combined
	return true
}

// spanOf counts the codes that a column needs, one for NULL included; 0 means more than most.
func spanOf(v *schema.Vector, most int) (least int64, values int) {
	switch {
	case v.IsCoded():
		values = len(v.Spans)
	case !v.IsPlainInts() || distance(v.Ints[0], v.Ints[v.Len-1]) >= uint64(most):
		return 0, 0
	default:
		least = slices.Min(v.Ints)
		values = int(min(distance(least, slices.Max(v.Ints)), maxCodes)) + 1
	}
	if values += flow.Count(v.HasNulls()); values > most {
		return 0, 0
	}
	return least, values
}

func distance(a, b int64) uint64 { return uint64(max(a, b) - min(a, b)) }

// combine appends a digit in base values to each code. A base of 256 wraps to 0, but then the codes are still 0.
func (f *fewKeys) combine(v *schema.Vector, least int64, values uint8) {
	combined := f.combined
	switch {
	case v.HasNulls():
		for i, null := range v.Nulls[:len(combined)] {
			digit := values - 1
			if !null && v.IsCoded() {
				digit = v.Codes[i]
			} else if !null {
				digit = uint8(v.Ints[i] - least)
			}
			combined[i] = combined[i]*values + digit
		}
	case v.IsCoded():
		for i, code := range v.Codes[:len(combined)] {
			combined[i] = combined[i]*values + code
		}
	default:
		for i, n := range v.Ints[:len(combined)] {
			combined[i] = combined[i]*values + uint8(n-least)
		}
	}
}

// samples returns one row for each code in use.
func (f *fewKeys) samples(keys *schema.Batch) *schema.Batch {
	var rowAfter [maxCodes]int32
	for i, code := range f.codes {
		rowAfter[code] = int32(i + 1)
	}
	f.rows = f.rows[:0]
	for _, after := range rowAfter[:f.count] {
		if after > 0 {
			f.rows = append(f.rows, after-1)
		}
	}
	return f.picker.Gather(keys, f.rows)
}

func (f *fewKeys) spread(ids []int32) []int32 {
	var byCode [maxCodes]int32
	for sample, row := range f.rows {
		byCode[f.codes[row]] = ids[sample]
	}
	for i, code := range f.codes[:len(ids)] {
		ids[i] = byCode[code]
	}
	return f.rows
}
