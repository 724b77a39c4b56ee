package expr

import (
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

func concatenateVectors(n *callNode, out *schema.Vector, rows []int32) bool {
	for _, row := range rows {
		start := len(out.Data)
		out.Data = append(append(out.Data, n.operands[0].Bytes(int(row))...), n.operands[1].Bytes(int(row))...)
		out.Spans[row] = spanSince(out, start)
		if out.Spans[row].Len > schema.MaxEntryBytes || len(out.Data) > schema.MaxComputedBytes {
			return false
		}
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

// changeCase flips ASCII letters in place, and leaves any other text to change.
func changeCase(out, v *schema.Vector, rows []int32, firstLetter byte, change func(string) string) {
	const letters, caseBit = 26, 5
	for _, row := range rows {
		start, s := len(out.Data), textAt(v, row)
		out.Data = append(out.Data, s...)
		var seen byte
		for i, c := range out.Data[start:] {
			out.Data[start+i] = c ^ byte(oneIf(c-firstLetter < letters))<<caseBit
			seen |= c
		}
		if seen >= utf8.RuneSelf {
			out.Data = append(out.Data[:start], change(s)...)
		}
		out.Spans[row] = spanSince(out, start)
	}
}
