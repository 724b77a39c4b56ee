package join

import (
	"math"

	"github.com/troupe-db/troupe/actors/internal/exec/flow"
	"github.com/troupe-db/troupe/schema"
)

// keySieve sums up the values that a table has in one key, so that a scan can drop the rows that match none.
type keySieve struct {
	// least and greatest are NULL if nothing is known.
	least, greatest schema.Value
	members         flow.Members
}

// describe takes a column of exact numbers, dates or timestamps.
func (s *keySieve) describe(v *schema.Vector) {
	s.least, s.greatest = schema.Value{}, schema.Value{}
	if !v.IsPlainInts() {
		return
	}
	least, greatest := int64(math.MaxInt64), int64(math.MinInt64)
	for i, n := range v.Ints {
		if !v.IsNull(i) {
			least, greatest = min(least, n), max(greatest, n)
		}
	}
	if least > greatest {
		least, greatest = 0, 0
	}
	if v.Type.Kind == schema.Decimal {
		s.least, s.greatest = schema.ScaledValue(least, v.Scale), schema.ScaledValue(greatest, v.Scale)
		return
	}
	s.least, s.greatest = schema.NumberValue(v.Type.Kind, least), schema.NumberValue(v.Type.Kind, greatest)
	s.members.Reset(v.Len, least, greatest)
	for i, n := range v.Ints {
		if !v.IsNull(i) {
			s.members.Add(n)
		}
	}
}

// fill gives decimals only their bounds, since the scan's integers may have another scale.
func (s *keySieve) fill(sieve *flow.Sieve) {
	if sieve.Low, sieve.High = s.least, s.greatest; sieve.IsSet() && s.least.Kind() != schema.Decimal {
		sieve.Members = &s.members
	}
}
