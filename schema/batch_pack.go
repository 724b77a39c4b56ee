package schema

import (
	"encoding/binary"
	"math"
	"slices"
)

// What follows a packed column's type.
const (
	packedNulls  = 1 << iota // a byte a row comes first
	packedValues             // rows are whole values, as huge decimals and nanoseconds need
	packedCodes              // strings are a dictionary and a code a row
	packedHighs              // the high halves of wide decimals follow the low ones
)

// Pack appends the batch's encoding, for the network or the disk.
func (b *Batch) Pack(dst []byte) []byte {
	dst = binary.AppendUvarint(binary.AppendUvarint(dst, uint64(b.Len)), uint64(len(b.Columns)))
	for _, column := range b.Columns {
		dst = column.pack(dst)
	}
	return dst
}

// Unpack replaces the batch by a packed one, and returns what follows it in src.
// Strings share src, which must not change while they are in use.
func (b *Batch) Unpack(src []byte) (rest []byte, err error) {
	d := decoder{rest: src}
	b.Len = int(d.uvarint(math.MaxInt32))
	columns := int(d.uvarint(min(uint64(len(d.rest)), math.MaxUint16)))
	added := make([]Vector, max(columns-len(b.Columns), 0))
	b.Columns = slices.Grow(b.Columns, len(added))
	for i := range added {
		b.Columns = append(b.Columns, &added[i])
	}
	b.Columns = b.Columns[:columns]
	for _, column := range b.Columns {
		column.unpack(&d, b.Len)
	}
	if d.failed {
		*b = Batch{}
	}
	return d.rest, d.err()
}

func (v *Vector) pack(dst []byte) []byte {
	kind := v.Type.Kind
	dst = binary.AppendVarint(binary.AppendUvarint(append(dst, byte(kind)), uint64(v.Type.Size)), int64(v.Type.Scale))
	if kind == Null || v.IsHuge() || len(v.Nanos) > 0 {
		dst = append(dst, packedValues)
		for i := range v.Len {
			dst = AppendValue(dst, v.Value(i))
		}
		return dst
	}
	flags := len(dst)
	dst = append(dst, 0)
	if v.HasNulls() {
		dst[flags] |= packedNulls
		for _, null := range v.Nulls[:v.Len] {
			dst = append(dst, byte(BoolValue(null).number))
		}
	}
	switch {
	case v.IsCoded() && len(v.Spans) < v.Len:
		dst[flags] |= packedCodes
		dst = append(binary.AppendUvarint(dst, uint64(len(v.Spans))), v.Codes[:v.Len]...)
		return packStrings(dst, len(v.Spans), func(i int) []byte { return v.Spans[i].In(v.Data) })
	case kind.IsBytes():
		return packStrings(dst, v.Len, v.Bytes)
	case kind.IsFloat():
		for _, f := range v.Floats[:v.Len] {
			dst = binary.LittleEndian.AppendUint64(dst, math.Float64bits(f))
		}
		return dst
	default:
		if v.IsWide() {
			dst[flags] |= packedHighs
		}
		return packInts(packInts(binary.AppendUvarint(dst, uint64(v.Scale)), v.Ints[:v.Len]), v.Highs)
	}
}

func packStrings(dst []byte, count int, at func(int) []byte) []byte {
	for i := range count {
		b := at(i)
		dst = append(binary.AppendUvarint(dst, uint64(len(b))), b...)
	}
	return dst
}

// packInts writes the least number, then each one's distance from it in as few bytes as the farthest needs.
func packInts(dst []byte, ints []int64) []byte {
	if len(ints) == 0 {
		return dst
	}
	least, greatest, width := ints[0], ints[0], 1
	for _, n := range ints {
		least, greatest = min(least, n), max(greatest, n)
	}
	for width < 8 && uint64(greatest-least)>>(8*width) != 0 {
		width++
	}
	dst = slices.Grow(append(binary.AppendVarint(dst, least), byte(width)), width*len(ints)+8)
	for _, n := range ints {
		dst = binary.LittleEndian.AppendUint64(dst, uint64(n-least))[:len(dst)+width]
	}
	return dst
}

func (v *Vector) unpack(d *decoder, rows int) {
	t := Type{Kind: Kind(d.byte()), Size: int32(d.uvarint(math.MaxInt32)), Scale: int32(d.varint())}
	flags := d.byte()
	// Every row takes a byte at least, which bounds what a false count can allocate.
	if !d.require(rows <= len(d.rest) && t.Kind <= JSON && t.Scale >= AnyScale && t.Scale <= MaxDecimalDigits) {
		return
	}
	if flags&packedValues != 0 {
		v.Reset(t)
		for range rows {
			if value := d.checkedValue(0); d.require(value.IsNull() || value.kind == t.Kind) {
				v.Append(value)
			}
		}
		return
	}
	v.Resize(t, rows)
	if flags&packedNulls != 0 {
		for _, null := range d.take(uint64(rows)) {
			v.Nulls = append(v.Nulls, null != 0)
		}
	}
	switch {
	case t.Kind.IsBytes():
		v.unpackStrings(d, flags&packedCodes != 0)
	case t.Kind.IsFloat():
		for i, packed := 0, d.take(8*uint64(rows)); len(packed) > 0; i, packed = i+1, packed[8:] {
			v.Floats[i] = math.Float64frombits(binary.LittleEndian.Uint64(packed))
		}
	default:
		v.Scale = int32(d.uvarint(MaxDecimalDigits))
		if unpackInts(d, v.Ints); flags&packedHighs != 0 && d.require(t.Kind == Decimal) {
			v.Highs = Sized(v.Highs, rows)
			unpackInts(d, v.Highs)
		}
	}
}

func (v *Vector) unpackStrings(d *decoder, coded bool) {
	if coded {
		v.Spans = Sized(v.Spans, int(d.uvarint(256)))
		v.Codes = append(v.Codes, d.take(uint64(v.Len))...)
		d.require(v.IsCoded() && int(slices.Max(v.Codes)) < len(v.Spans))
	}
	data := d.rest
	for i := range v.Spans {
		size := len(d.sized())
		v.Spans[i] = Span{Start: uint32(len(data) - len(d.rest) - size), Len: uint32(size)}
	}
	v.Borrow(data[:len(data)-len(d.rest)])
	for i := 0; v.Type.Kind == UUID && !d.failed && i < v.Len; i++ {
		d.require(v.IsNull(i) || v.Span(i).Len == uuidBytes)
	}
}

func unpackInts(d *decoder, ints []int64) {
	if len(ints) == 0 {
		return
	}
	least, width := d.varint(), int(d.byte())
	packed := d.take(uint64(width * len(ints)))
	if !d.require(1 <= width && width <= 8) {
		return
	}
	mask := uint64(math.MaxUint64) >> (64 - 8*width)
	var last [8]byte
	for i := range ints {
		word := packed[i*width:]
		if len(word) < 8 {
			copy(last[:], word)
			word = last[:]
		}
		ints[i] = least + int64(binary.LittleEndian.Uint64(word)&mask)
	}
}
