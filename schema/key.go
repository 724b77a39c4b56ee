package schema

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"strings"
)

// The first byte of a key. None is 0xFF, even inverted, so that KeyEnd sorts after them all.
const (
	keyNull     = 0x01
	keyNegative = 0x10
	keyZero     = 0x11
	keyValue    = 0x12
	keyInteger  = 0x80 // moved up or down by the number of bytes that follow
)

// KeyEnd, appended to some columns' keys, sorts after every key that begins with them.
const KeyEnd = 0xFF

// AppendKey appends bytes that order as Compare orders values of one kind, or of
// any integer kinds. Equal values give equal keys and no key is a prefix of
// another, so the keys of several columns can simply be joined.
func AppendKey(dst []byte, v Value) []byte {
	switch {
	case v.kind == Null:
		return append(dst, keyNull)
	case v.kind.IsBytes():
		return appendBytesKey(append(dst, keyValue), v.bytes)
	case v.kind.IsFloat():
		return binary.BigEndian.AppendUint64(append(dst, keyValue), orderedBits(v.Float()))
	case v.kind == Decimal:
		return appendDecimalKey(dst, v)
	case v.kind.IsTimestamp():
		return appendIntKey(appendIntKey(dst, v.number), int64(v.fine))
	default:
		return appendIntKey(dst, v.number)
	}
}

// AppendOrderedKey is AppendKey, in reverse order (NULL last) if descending.
func AppendOrderedKey(dst []byte, v Value, descending bool) []byte {
	start := len(dst)
	dst = AppendKey(dst, v)
	if descending {
		invert(dst[start:])
	}
	return dst
}

func appendIntKey(dst []byte, n int64) []byte {
	size := (bits.Len64(uint64(n^n>>63)) + 7) / 8
	if n < 0 {
		dst = append(dst, byte(keyInteger-1-size))
	} else {
		dst = append(dst, byte(keyInteger+size))
	}
	for shift := 8 * (size - 1); shift >= 0; shift -= 8 {
		dst = append(dst, byte(n>>shift))
	}
	return dst
}

// appendBytesKey ends the bytes with 00 01, and writes a zero among them as 00 FF.
func appendBytesKey(dst []byte, s string) []byte {
	for {
		before, after, hasZero := strings.Cut(s, "\x00")
		if !hasZero {
			return append(append(dst, s...), 0x00, 0x01)
		}
		dst, s = append(append(dst, before...), 0x00, 0xFF), after
	}
}

// appendDecimalKey writes the sign, the place of the leading digit, then the
// digits in pairs: odd bytes while more follow, an even one for the last.
func appendDecimalKey(dst []byte, v Value) []byte {
	digits := v.appendDigits(make([]byte, 0, 24))
	place := len(digits) - int(v.fine)
	if digits = bytes.TrimRight(digits, "0"); len(digits) == 0 {
		return append(dst, keyZero)
	}
	start := len(dst)
	dst = appendIntKey(append(dst, keyValue), int64(place))
	for digits = append(digits, '0'); len(digits) > 1; digits = digits[2:] {
		dst = append(dst, 2*(10*(digits[0]-'0')+digits[1]-'0')+1)
	}
	dst[len(dst)-1]--
	if v.isNegative() {
		invert(dst[start:])
		dst[start] = keyNegative
	}
	return dst
}

func invert(key []byte) {
	for i := range key {
		key[i] = ^key[i]
	}
}
