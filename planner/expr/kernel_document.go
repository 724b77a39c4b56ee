package expr

import "github.com/troupe-db/troupe/schema"

// attributeKernel takes one attribute out of every row.
func attributeKernel(n *callNode, out *schema.Vector, rows []int32) bool {
	name, isConstant := n.constant(1)
	if !isConstant || n.operands[0].Type.Kind != schema.JSON {
		return false
	}
	for _, row := range rows {
		found := defined(schema.BytesValue(schema.JSON, n.operands[0].Bytes(int(row))).Attribute(name.Text()))
		if found.IsNull() {
			n.setNull(row)
		}
		out.Spans[row] = schema.Span{Start: uint32(len(out.Data)), Len: uint32(len(found.Text()))}
		if out.Data = append(out.Data, found.Text()...); len(out.Data) > schema.MaxComputedBytes {
			return false
		}
	}
	return true
}

func keyKernel(n *callNode, out *schema.Vector, rows []int32) bool {
	for _, row := range rows {
		start, value := len(out.Data), n.operands[0].Value(int(row))
		if out.Data = schema.AppendDocumentKey(out.Data, value); value.IsUndefined() || len(out.Data) > schema.MaxComputedBytes {
			return false
		}
		out.Spans[row] = schema.Span{Start: uint32(start), Len: uint32(len(out.Data) - start)}
	}
	return true
}
