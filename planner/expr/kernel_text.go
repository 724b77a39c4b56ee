package expr

import (
	"encoding/binary"
	"math"
	"unicode/utf8"

	"github.com/troupe-db/troupe/schema"
)

// textAt is a row of a string vector, sharing its memory.
func textAt(v *schema.Vector, row int32) string {
	return schema.BytesValue(schema.Varchar, v.Bytes(int(row))).Text()
}

// spanSince locates what has been appended to a vector's Data since it had that length.
func spanSince(out *schema.Vector, start int) schema.Span {
	return schema.Span{Start: uint32(start), Len: uint32(len(out.Data) - start)}
}

func appendText(out *schema.Vector, text []byte) schema.Span {
	out.Data = append(out.Data, text...)
	return spanSince(out, len(out.Data)-len(text))
}

// sliceVector copies no text: its result points into its operand's.
func (slice slicer) sliceVector(n *callNode, out *schema.Vector, rows []int32) bool {
	v, second := n.operands[0], int64(math.MaxInt64)
	for _, row := range rows {
		if len(n.operands) > 2 {
			second = n.operands[2].Ints[row]
		}
		start, end := slice(textAt(v, row), n.operands[1].Ints[row], second)
		out.Spans[row] = schema.Span{Start: v.Span(int(row)).Start + uint32(start), Len: uint32(end - start)}
	}
	out.Borrow(v.Data)
	return true
}

// concatenateVectors skips NULLs.
func concatenateVectors(n *callNode, out *schema.Vector, rows []int32) bool {
	for _, row := range rows {
		start := len(out.Data)
		for _, v := range n.operands {
			if !v.IsNull(int(row)) {
				out.Data = append(out.Data, v.Bytes(int(row))...)
			}
			if len(out.Data)-start > schema.MaxEntryBytes || len(out.Data) > schema.MaxComputedBytes {
				return false
			}
		}
		out.Spans[row] = spanSince(out, start)
	}
	return true
}

func lengthVector(n *callNode, out *schema.Vector, rows []int32) bool {
	v := n.operands[0]
	for _, row := range rows {
		out.Ints[row] = length(schema.BytesValue(v.Type.Kind, v.Bytes(int(row))))
	}
	return true
}

// changeCase flips ASCII letters in place, eight at a time, and leaves any other text to change.
func changeCase(out, v *schema.Vector, rows []int32, firstLetter byte, change func(string) string) {
	const letters, topBits = 26, utf8.RuneSelf * eachByte
	// Adding these carries into the top bit of each byte that is at least the first letter, or past the last.
	fromFirst, pastLast := uint64(utf8.RuneSelf-firstLetter)*eachByte, uint64(utf8.RuneSelf-firstLetter-letters)*eachByte
	for _, row := range rows {
		start, s := len(out.Data), textAt(v, row)
		padded := binary.LittleEndian.AppendUint64(append(out.Data, s...), 0)
		var seen uint64
		for rest := padded[start:]; len(rest) > 8; rest = rest[8:] {
			word := binary.LittleEndian.Uint64(rest)
			binary.LittleEndian.PutUint64(rest, word^(word+fromFirst)&^(word+pastLast)&topBits>>2)
			seen |= word
		}
		if out.Data = padded[:start+len(s)]; seen&topBits != 0 {
			out.Data = append(out.Data[:start], change(s)...)
		}
		out.Spans[row] = spanSince(out, start)
	}
}

// eachByte times a byte is a word with that byte in every place.
const eachByte = 0x0101010101010101

// isASCII reports that each character of s is one byte.
func isASCII(s string) bool {
	var seen uint64
	rest := schema.StringValue(s).Bytes()
	for ; len(rest) >= 8; rest = rest[8:] {
		seen |= binary.LittleEndian.Uint64(rest)
	}
	for _, c := range rest {
		seen |= uint64(c)
	}
	return seen&(utf8.RuneSelf*eachByte) == 0
}
