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
	// hashes and guesses have an element for each string of a vector.
	hashes  []uint64
	guesses []int32
}

// encode returns words that are valid until the next call, and as long as v is.
func (e *encoder) encode(v *schema.Vector, d *dictionary, add bool) []int64 {
	plain := holdsWords(v)
	if plain && !v.HasNulls() {
		return v.Ints
	}
	e.words = schema.Sized(e.words, v.Len)
	switch {
	case plain:
		copy(e.words, v.Ints)
	case v.IsCoded():
		e.encodeCodes(v, d, add)
	case v.Type.Kind.IsBytes():
		e.encodeStrings(v, d, add)
	default:
		e.encodeNumbers(v, d, add)
	}
	for i, null := range v.Nulls {
		word := e.words[i]
		if null {
			word = nullWord
		}
		e.words[i] = word
	}
	return e.words
}

// encodeCodes looks each code's string up once.
func (e *encoder) encodeCodes(v *schema.Vector, d *dictionary, add bool) {
	var byCode [maxCodes]int64 // No string's word is 0.
	for i, code := range v.Codes[:v.Len] {
		if byCode[code] == 0 {
			byCode[code] = textWord(v.Bytes(i), d, add)
		}
		e.words[i] = byCode[code]
	}
}

func (e *encoder) encodeStrings(v *schema.Vector, d *dictionary, add bool) {
	spans := v.Spans[:v.Len]
	e.hashes, e.guesses = schema.Sized(e.hashes, v.Len), schema.Sized(e.guesses, v.Len)
	hashTexts(v.Data, spans, e.hashes)
	d.guess(e.hashes, e.guesses)
	d.refute(v.Data, spans, e.guesses)
	for i, id := range e.guesses {
		if id == Absent && !v.IsNull(i) {
			id = d.number(spans[i].In(v.Data), e.hashes[i], add)
		}
		e.words[i] = dictionaryWord + int64(id)
	}
}

func (e *encoder) encodeNumbers(v *schema.Vector, d *dictionary, add bool) {
	scaled, float := v.Type.Kind == schema.Decimal && v.IsPlainInts(), v.Type.Kind.IsFloat()
	for i := range e.words {
		word, ok := int64(0), false
		if scaled {
			word, ok = decimalWord(v.Ints[i], v.Scale)
		} else if float {
			word, ok = floatWord(v.Floats[i])
		}
		if !ok || word < firstPlainWord {
			word = e.wordOf(v.Value(i), d, add)
		}
		e.words[i] = word
	}
}

func textWord(text []byte, d *dictionary, add bool) int64 {
	return dictionaryWord + int64(d.number(text, hashText(text), add))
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
	return textWord(e.key, d, add)
}

func plainWord(value schema.Value) (int64, bool) {
	switch kind := value.Kind(); {
	case kind.IsFloat():
		return floatWord(value.Float())
	case kind == schema.Decimal:
		n, scale, fits := value.Trimmed().Scaled()
		word, ok := decimalWord(n, scale)
		return word, fits && ok
	default:
		return value.Int(), value.Nanos() == 0
	}
}

func floatWord(f float64) (int64, bool) {
	return int64(math.Float64bits(f + 0)), !math.IsNaN(f) // Adding zero makes -0 positive.
}

// decimalWord holds the number at its least scale, so that it does not depend on its column's.
func decimalWord(n int64, scale int32) (int64, bool) {
	const scaleBits = 5
	for scale > 0 && n%10 == 0 {
		n, scale = n/10, scale-1
	}
	return n<<scaleBits | int64(scale), scale < 1<<scaleBits && n<<scaleBits>>scaleBits == n
}
