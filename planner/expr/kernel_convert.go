package expr

import (
	"strconv"

	"github.com/troupe-db/troupe/schema"
)

// convertVector does the conversions that need no parsing.
func convertVector(n *callNode, out *schema.Vector, rows []int32) bool {
	v := n.operands[0]
	from, to := v.Type.Kind, out.Type.Kind
	switch {
	case from.IsBytes():
		return from == to && shareTexts(out, v, rows)
	case n.in.Op == OpCast && to.IsExact() && (from == schema.Double || out.Type.Scale != schema.AnyScale && v.Scale > out.Scale):
		return roundInto(out, v, rows)
	case from.IsFloat():
		copy(out.Floats, v.Floats)
		return to == schema.Double
	case !v.IsPlainInts():
		return false
	case to.IsExact() && (from.IsExact() || from == schema.Boolean):
		return rescale(out, v, rows)
	case from.IsInteger() && out.Type == schema.TypeOf(schema.Varchar):
		for _, row := range rows {
			start := len(out.Data)
			out.Data = strconv.AppendInt(out.Data, v.Ints[row], 10)
			out.Spans[row] = spanSince(out, start)
		}
		return true
	case to == schema.Double && from.IsExact():
		return exactToFloats(out.Floats, v)
	case to.IsTimestamp() && from == schema.Date:
		return scaleInts(out.Ints, v.Ints, schema.MicrosPerDay)
	case to.IsTimestamp() && from.IsTimestamp():
		copy(out.Ints, v.Ints)
		return true
	case to == schema.Date && from.IsTimestamp() && n.in.Op == OpCast:
		for i, micros := range v.Ints {
			out.Ints[i] = floorDiv(micros, schema.MicrosPerDay)
		}
		return true
	default:
		return false
	}
}

// shareTexts gives up if a text has more bytes than the type has room for, though its characters may be fewer.
func shareTexts(out, v *schema.Vector, rows []int32) bool {
	for _, row := range rows {
		out.Spans[row] = v.Span(int(row))
		if out.Type.Size > 0 && out.Spans[row].Len > uint32(out.Type.Size) {
			return false
		}
	}
	out.Borrow(v.Data)
	return true
}

func rescale(out, v *schema.Vector, rows []int32) bool {
	if out.Type.Scale == schema.AnyScale {
		out.Scale = v.Scale
	}
	if out.Scale < v.Scale || !scaleUpInts(out.Ints, v.Ints, out.Scale-v.Scale) {
		return false
	}
	return out.Type.Holds(v.Type) || fitsType(out, rows)
}

// fitsType reports whether the given rows of an exact vector lie in its type's range.
func fitsType(out *schema.Vector, rows []int32) bool {
	least, greatest := out.Type.Kind.Range()
	if digits := int(out.Type.Size); 0 < digits && digits < len(schema.PowersOfTen) {
		least, greatest = 1-schema.PowersOfTen[digits], schema.PowersOfTen[digits]-1
	}
	return every(rows, func(row int32) bool { return least <= out.Ints[row] && out.Ints[row] <= greatest })
}

// exactToFloats is correctly rounded as long as both operands of its division are exact.
func exactToFloats(out []float64, v *schema.Vector) bool {
	const mantissaBits = 53
	if int(v.Scale) >= len(schema.PowersOfTen) {
		return false
	}
	var significant int64
	unit := float64(schema.PowersOfTen[v.Scale])
	if v.Scale == 0 {
		for i, n := range v.Ints[:len(out)] {
			out[i] = float64(n)
		}
		return true
	}
	for i, n := range v.Ints[:len(out)] {
		out[i] = float64(n) / unit
		significant |= n ^ n>>63
	}
	return significant < 1<<mantissaBits
}
