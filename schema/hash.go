package schema

import (
	"math"

	"github.com/cespare/xxhash/v2"
)

// Hashes place rows in partitions, so they are part of the stored format and never change.
const nullHash = 0x9e3779b97f4a7c15

// Hash is equal for equal values whose types hash alike (Type.HashesLike).
func (v Value) Hash() uint64 {
	switch {
	case v.kind == Null:
		return nullHash
	case v.kind.IsBytes():
		return xxhash.Sum64String(v.bytes)
	case v.kind.IsFloat():
		return HashInt(int64(floatBits(v.Float())))
	case v.kind == Decimal:
		v = v.Trimmed()
		if v.bytes != "" {
			return xxhash.Sum64String(v.bytes) + uint64(v.fine)
		}
	}
	return HashInt(v.number) + uint64(v.fine)*nullHash
}

// HashInt is the hash of a value that Vector.Ints holds in full (SplitMix64's finalizer).
func HashInt(n int64) uint64 {
	h := uint64(n)
	h = (h ^ h>>30) * 0xbf58476d1ce4e5b9
	h = (h ^ h>>27) * 0x94d049bb133111eb
	return h ^ h>>31
}

// CombineHashes folds the next column's hash into that of the columns before it, which starts at 0.
func CombineHashes(before, next uint64) uint64 { return before*0xff51afd7ed558ccd + next }

// HashValues is the combined hash of the values.
func HashValues(values []Value) (hash uint64) {
	for _, v := range values {
		hash = CombineHashes(hash, v.Hash())
	}
	return hash
}

// PartitionOfHash picks a partition by a hash's high bits, leaving the low ones to hash tables.
func PartitionOfHash(hash uint64, partitions int) int {
	return int(hash >> 32 * uint64(partitions) >> 32)
}

// floatBits is the same for floats that compare equal.
func floatBits(f float64) uint64 {
	switch {
	case f == 0:
		return 0
	case math.IsNaN(f):
		return math.Float64bits(math.NaN())
	default:
		return math.Float64bits(f)
	}
}
