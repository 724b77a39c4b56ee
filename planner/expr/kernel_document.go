package expr

import (
	"unsafe"

	"github.com/troupe-db/troupe/schema"
)

// attributeKernel never gives up on a missing member, which is UNDEFINED.
func attributeKernel(n *callNode, out *schema.Vector, rows []int32) bool {
	return takeMembers(n, out, rows, func(object schema.Value, name string) (schema.Value, bool) { return object.Attribute(name), true })
}

// entryKernel gives up on a map that lacks the key: its entry is JSON's null, which is no part of the operand.
func entryKernel(n *callNode, out *schema.Vector, rows []int32) bool {
	return takeMembers(n, out, rows, func(object schema.Value, key string) (schema.Value, bool) {
		found := object.Member(key)
		return found, !found.IsNull()
	})
}

// takeMembers takes one member out of every row, by a constant name. The result points into the operand.
func takeMembers(n *callNode, out *schema.Vector, rows []int32, member func(object schema.Value, name string) (schema.Value, bool)) bool {
	v := n.operands[0]
	name, isConstant := n.constant(1)
	if name = name.Unwrap(); !isConstant || name.Kind() != schema.Varchar || v.Type.Kind != schema.JSON {
		return false
	}
	out.Borrow(v.Data)
	for _, row := range rows {
		found, ok := member(schema.BytesValue(schema.JSON, v.Bytes(int(row))), name.Text())
		if !ok {
			return false
		}
		if out.Spans[row] = spanWithin(v.Data, found.Bytes()); defined(found).IsNull() {
			n.setNull(row)
		}
	}
	return true
}

// spanWithin locates a part that shares the memory of data.
func spanWithin(data, part []byte) schema.Span {
	if len(part) == 0 {
		return schema.Span{}
	}
	start := uintptr(unsafe.Pointer(&part[0])) - uintptr(unsafe.Pointer(&data[0]))
	return schema.Span{Start: uint32(start), Len: uint32(len(part))}
}

// elementsKernel passes on an operand whose rows all are lists already.
func elementsKernel(n *callNode, out *schema.Vector, rows []int32) bool {
	v := n.operands[0]
	return v.Type.Kind == schema.JSON && every(rows, func(row int32) bool { return v.Value(int(row)).IsList() }) && shareTexts(out, v, rows)
}

func keyKernel(n *callNode, out *schema.Vector, rows []int32) bool {
	for _, row := range rows {
		start, value := len(out.Data), n.operands[0].Value(int(row))
		if out.Data = schema.AppendDocumentKey(out.Data, value); value.IsUndefined() || len(out.Data) > schema.MaxComputedBytes {
			return false
		}
		out.Spans[row] = spanSince(out, start)
	}
	return true
}
