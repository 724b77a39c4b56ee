package group

import (
	"math"
	"math/bits"

	"github.com/troupe-db/troupe/actors/internal/exec/keys"
	"github.com/troupe-db/troupe/schema"
)

// codedState is a state with a quicker way to add a batch that has few groups: it
// folds the rows into an array by code, and then the array into the groups.
type codedState interface {
	// addCoded is add, if the arguments suit it, and otherwise does nothing.
	addCoded(groups *keys.Coded, args *schema.Batch) (done bool)
}

type byCode [math.MaxUint8 + 1]int64

func (c *count) addCoded(groups *keys.Coded, _ *schema.Batch) bool {
	for _, code := range groups.InUse {
		c.of[groups.IDs[code]] += int64(groups.Rows[code])
	}
	return true
}

func (a *average) addCoded(groups *keys.Coded, args *schema.Batch) bool {
	sum, ok := a.sum.(codedState)
	return ok && sum.addCoded(groups, args) && a.count.addCoded(groups, args)
}

func (s *exactSum) addCoded(groups *keys.Coded, args *schema.Batch) bool {
	v := args.Columns[0]
	var sums byCode
	if !v.IsPlainInts() || !sums.add(groups.Codes, v.Ints) {
		return false
	}
	s.raiseScale(v.Scale)
	for _, code := range groups.InUse {
		s.addWide(int(groups.IDs[code]), schema.Int128{Low: sums[code]}, v.Scale)
	}
	return true
}

// add reports whether the numbers are so small that no sum of them can have overflowed.
func (sums *byCode) add(codes []uint8, ints []int64) (exact bool) {
	// With the bias added, a number in the safe range has no bit above the bias's own.
	const safeBits = 46
	const bias = 1 << safeBits
	var biased int64
	i, few := 0, bits.Len(uint(len(codes))) < 63-safeBits
	for ints = ints[:len(codes)]; i+4 <= len(codes); i += 4 {
		c, n := (*[4]uint8)(codes[i:i+4]), (*[4]int64)(ints[i:i+4])
		sums[c[0]] += n[0]
		sums[c[1]] += n[1]
		sums[c[2]] += n[2]
		sums[c[3]] += n[3]
		biased |= (n[0] + bias) | (n[1] + bias) | (n[2] + bias) | (n[3] + bias)
	}
	for ; i < len(codes); i++ {
		sums[codes[i]] += ints[i]
		biased |= ints[i] + bias
	}
	return few && uint64(biased) < 2*bias
}

func (e *extreme) addCoded(groups *keys.Coded, args *schema.Batch) bool {
	v := args.Columns[0]
	if !e.takesInts(v) {
		return false
	}
	var kept byCode
	for _, code := range groups.InUse {
		kept[code] = e.plain.of[groups.IDs[code]]
	}
	if e.scale = v.Scale; e.prefers == least {
		kept.lower(groups.Codes, v.Ints)
	} else {
		kept.raise(groups.Codes, v.Ints)
	}
	for _, code := range groups.InUse {
		e.addInts(groups.IDs[code:][:1], kept[code:])
	}
	return true
}

func (kept *byCode) lower(codes []uint8, ints []int64) {
	ints = ints[:len(codes)]
	for i, code := range codes {
		if ints[i] < kept[code] {
			kept[code] = ints[i]
		}
	}
}

func (kept *byCode) raise(codes []uint8, ints []int64) {
	ints = ints[:len(codes)]
	for i, code := range codes {
		if ints[i] > kept[code] {
			kept[code] = ints[i]
		}
	}
}
