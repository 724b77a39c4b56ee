package expr

import "github.com/troupe-db/troupe/schema"

// A selection is a list of rows in ascending order. The loops that make one store every row and advance only past those
// that they keep, so that they have no branch to mispredict.

// noRows is the empty selection. It is not nil, which some callers take to mean all rows.
var noRows = []int32{}

// keepIf fills chosen with the rows that pass. It is small enough to be inlined together with its test.
func keepIf(rows, chosen []int32, passes func(row int32) bool) []int32 {
	kept := 0
	for _, row := range rows {
		chosen[kept] = row
		kept += oneIf(passes(row))
	}
	return chosen[:kept]
}

// withoutNulls returns the rows that nulls, which may be absent, does not mark.
func withoutNulls(buffer *[]int32, rows []int32, nulls []bool) []int32 {
	if len(nulls) == 0 {
		return rows
	}
	*buffer = schema.Sized(*buffer, len(rows))
	return keepIf(rows, *buffer, func(row int32) bool { return !nulls[row] })
}

// mergeNulls adds the marks of more to nulls. Either may be absent.
func mergeNulls(nulls, more []bool) []bool {
	if len(nulls) == 0 {
		return append(nulls, more...)
	}
	for i, null := range more {
		nulls[i] = oneIf(nulls[i])|oneIf(null) != 0
	}
	return nulls
}

// remainingRows is a selection from which rows are taken, a part at a time.
type remainingRows struct {
	rows   []int32
	taken  []bool
	buffer []int32
}

func (r *remainingRows) reset(rows []int32, batchLen int) {
	r.rows, r.taken, r.buffer = rows, schema.Sized(r.taken, batchLen), schema.Sized(r.buffer, len(rows))
	clear(r.taken)
}

func (r *remainingRows) take(part []int32) {
	taken := r.taken
	for _, row := range part {
		taken[row] = true
	}
	r.rows = keepIf(r.rows, r.buffer, func(row int32) bool { return !taken[row] })
}

// setTruths makes out a BOOLEAN vector that is true in the given rows, NULL where marked, and otherwise false.
func setTruths(out *schema.Vector, count int, trues []int32, nulls []bool) {
	out.Resize(booleanType, count)
	truths := out.Ints
	clear(truths)
	for _, row := range trues {
		truths[row] = 1
	}
	out.Nulls = append(out.Nulls, nulls...)
}
