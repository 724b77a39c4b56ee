package expr

import (
	"math"

	"github.com/troupe-db/troupe/schema"
)

// isCoded reports that a call's result follows from the dictionary code of one operand, and that there are few codes for the rows.
func (n *callNode) isCoded(rows []int32) bool {
	if n.varying < 0 {
		return false
	}
	v := n.operands[n.varying]
	return v.IsCoded() && 2*len(v.Spans) <= len(rows) && (!v.HasNulls() || !n.in.def.acceptsNull)
}

// computeCoded computes one sample row for each code in use, and gives its result to the others. Strings stay coded.
func (n *callNode) computeCoded(rows []int32) error {
	v, samples := n.operands[n.varying], &n.samples
	samples.Reset(n.in.Typ)
	var sampled [math.MaxUint8 + 1]bool
	var sampleOf [len(sampled)]int32
	for i := 0; i < len(rows) && samples.Len < len(v.Spans); i++ {
		if code := v.Codes[rows[i]]; !sampled[code] {
			sampled[code], sampleOf[code] = true, int32(samples.Len)
			if err := appendComputed(samples, int(rows[i]), n.computeRow); err != nil {
				return err
			}
		}
	}
	for code := 0; samples.Type.Kind.IsBytes() && code < samples.Len; code++ {
		samples.Codes = append(samples.Codes, uint8(code))
	}
	n.places = schema.Sized(n.places, v.Len)
	for i, code := range v.Codes[:v.Len] {
		n.places[i] = sampleOf[code]
	}
	n.out.Gather(samples, n.places)
	n.out.Nulls = mergeNulls(n.out.Nulls, n.nulls)
	return nil
}
