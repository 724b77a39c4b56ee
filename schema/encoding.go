package schema

import (
	"encoding/binary"
	"math"
	"math/big"
)

const (
	uuidBytes = 16
	// tagWideDecimal stands in for the kind of a decimal that is written as its digits.
	tagWideDecimal = 0x80
)

// AppendValue appends a value's self-describing encoding: its kind, then a
// varint, eight bytes of a float, or a length and bytes.
func AppendValue(dst []byte, v Value) []byte {
	switch {
	case v.kind == Null:
		return append(dst, byte(Null))
	case v.kind.IsBytes():
		return appendSized(append(dst, byte(v.kind)), v.bytes)
	case v.kind.IsFloat():
		return binary.LittleEndian.AppendUint64(append(dst, byte(v.kind)), uint64(v.number))
	case v.bytes != "":
		return binary.AppendUvarint(appendSized(append(dst, tagWideDecimal), v.bytes), uint64(v.fine))
	case v.kind == Decimal || v.kind.IsTimestamp():
		return binary.AppendUvarint(binary.AppendVarint(append(dst, byte(v.kind)), v.number), uint64(v.fine))
	default:
		return binary.AppendVarint(append(dst, byte(v.kind)), v.number)
	}
}

// ReadValue decodes and checks the value at the start of src, and returns what follows it.
// The value shares src, which must never change afterwards.
func ReadValue(src []byte) (Value, []byte, error) {
	d := decoder{rest: src}
	v := d.checkedValue(0)
	return v, d.rest, d.err()
}

// AppendValues appends each value's encoding.
func AppendValues(dst []byte, values []Value) []byte {
	for _, v := range values {
		dst = AppendValue(dst, v)
	}
	return dst
}

// ReadValues appends to dst all the values that src holds.
func ReadValues(dst []Value, src []byte) ([]Value, error) { return readValues(dst, src, math.MaxInt) }

// ReadArguments is ReadValues for what a client sends, where a byte each could otherwise claim gigabytes.
func ReadArguments(dst []Value, src []byte) ([]Value, error) {
	return readValues(dst, src, MaxParameters)
}

func readValues(dst []Value, src []byte, limit int) ([]Value, error) {
	d := decoder{rest: src}
	for len(d.rest) > 0 {
		if len(dst) == limit {
			return nil, Errorf(CodeLimit, "the limit on a statement's parameters is %d", limit)
		}
		dst = append(dst, d.checkedValue(0))
	}
	return dst, d.err()
}

func appendSized(dst []byte, s string) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(s))), s...)
}

// decoder reads untrusted bytes. After its first failure it yields zeros, so callers check once, at the end.
type decoder struct {
	rest   []byte
	failed bool
}

func (d *decoder) require(ok bool) bool {
	if !ok {
		d.rest, d.failed = nil, true
	}
	return !d.failed
}

func (d *decoder) err() error {
	if d.failed {
		return Errorf(CodeProtocol, "malformed packed data")
	}
	return nil
}

func (d *decoder) take(n uint64) []byte {
	if !d.require(n <= uint64(len(d.rest))) {
		return nil
	}
	taken := d.rest[:n:n]
	d.rest = d.rest[n:]
	return taken
}

func (d *decoder) byte() byte {
	if b := d.take(1); b != nil {
		return b[0]
	}
	return 0
}

func (d *decoder) uvarint(most uint64) uint64 {
	n, size := binary.Uvarint(d.rest)
	if !d.require(size > 0 && n <= most) {
		return 0
	}
	d.rest = d.rest[size:]
	return n
}

func (d *decoder) varint() int64 {
	n := d.uvarint(1<<64 - 1)
	return int64(n>>1) ^ -int64(n&1)
}

func (d *decoder) sized() []byte { return d.take(d.uvarint(uint64(len(d.rest)))) }

// checkedValue is value, and also looks inside documents.
func (d *decoder) checkedValue(depth int) Value {
	v := d.value()
	if v.kind == JSON && !d.require(isDocument(v.Bytes(), depth+1)) {
		return Value{}
	}
	return v
}

func (d *decoder) value() Value {
	v := Value{kind: Kind(d.byte())}
	switch {
	case v.kind == Null:
	case v.kind.IsBytes():
		v = BytesValue(v.kind, d.sized())
		d.require(v.kind != UUID || len(v.bytes) == uuidBytes)
	case v.kind.IsFloat():
		if bits := d.take(8); bits != nil {
			v.number = int64(binary.LittleEndian.Uint64(bits))
		}
		if v.kind == Real {
			v = RealValue(float32(v.Float())) // Eight bytes can hold what no REAL is.
		}
	case v.kind == tagWideDecimal:
		v = BytesValue(Decimal, d.sized())
		v.fine = int32(d.uvarint(MaxDecimalDigits))
		d.require(isWideNumber(v.bytes))
	case v.kind == Decimal:
		v.number, v.fine = d.varint(), int32(d.uvarint(MaxDecimalDigits))
	default:
		v.number = d.varint()
		if v.kind.IsTimestamp() {
			v.fine = int32(d.uvarint(999))
		}
		least, greatest := v.kind.Range()
		d.require(v.kind <= JSON && least <= v.number && v.number <= greatest)
	}
	if d.failed {
		return Value{}
	}
	return v
}

func isWideNumber(digits string) bool {
	if len(digits) > 2*MaxDecimalDigits {
		return false
	}
	n, ok := new(big.Int).SetString(digits, 10)
	return ok && !n.IsInt64() && n.String() == digits
}
