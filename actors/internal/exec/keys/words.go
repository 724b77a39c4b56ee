package keys

import (
	"math"
	"slices"

	"github.com/troupe-db/troupe/schema"
)

// The lowest words stand for values that are not their own word: NULL, then a
// value that no table holds, then those in the dictionary. The few integers that
// lie down here go through the dictionary too.
const (
	nullWord       = math.MinInt64
	dictionaryWord = nullWord + 2 // plus the value's number, which may be Absent
	firstPlainWord = nullWord + 1<<32
)

// encoder turns one column of a key into words, equal exactly when the values are.
type encoder struct {
	words []int64
	key   []byte
}

// encode returns words that are valid until the next call, and as long as v is.
func (e *encoder) encode(v *schema.Vector, d *dictionary, add bool) []int64 {
	plain := holdsWords(v)
	if plain && !v.HasNulls() {
		return v.Ints
	}
	e.words = schema.Sized(e.words, v.Len)
	for i := range e.words {
		switch {
		case v.IsNull(i):
			e.words[i] = nullWord
		case plain:
			e.words[i] = v.Ints[i]
		case v.Type.Kind.IsBytes():
			e.words[i] = dictionaryWord + int64(d.number(v.Bytes(i), add))
		default:
			e.words[i] = e.wordOf(v.Value(i), d, add)
		}
	}
	return e.words
}

// holdsWords reports whether the vector's Ints are its words.
func holdsWords(v *schema.Vector) bool {
	switch kind := v.Type.Kind; {
	case !v.IsPlainInts() || kind == schema.Decimal:
		return false
	case kind == schema.BigInt:
		return !slices.ContainsFunc(v.Ints, func(n int64) bool { return n < firstPlainWord })
	default:
		return true
	}
}

func (e *encoder) wordOf(value schema.Value, d *dictionary, add bool) int64 {
	if value.IsNull() {
		return nullWord
	}
	if word, ok := plainWord(value); ok && word >= firstPlainWord {
		return word
	}
	e.key = schema.AppendKey(e.key[:0], value)
	return dictionaryWord + int64(d.number(e.key, add))
}

// scaleBits is the room for the scale in a decimal's word, which must not depend on its column's scale.
const scaleBits = 5

func plainWord(value schema.Value) (int64, bool) {
	switch kind := value.Kind(); {
	case kind.IsFloat():
		f := value.Float()
		return int64(math.Float64bits(f + 0)), !math.IsNaN(f) // Adding zero makes -0 positive.
	case kind == schema.Decimal:
		n, scale, fits := value.Trimmed().Scaled()
		return n<<scaleBits | int64(scale), fits && scale < 1<<scaleBits && n<<scaleBits>>scaleBits == n
	default:
		return value.Int(), value.Nanos() == 0
	}
}
