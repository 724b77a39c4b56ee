package schema_test

import (
	"math"
	"math/big"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/shopspring/decimal"

	"github.com/troupe-db/troupe/schema"
)

var _ = It("computes with an Int128 as with a big.Int, for any result of 38 digits", func() {
	r := seeded()
	half := func() int64 {
		return []int64{0, math.MinInt64, math.MaxInt64, int64(r.Uint64()) >> r.IntN(64), int64(r.Uint64()) >> r.IntN(64)}[r.IntN(5)]
	}
	exactly := func(n schema.Int128) *big.Int {
		return new(big.Int).Add(new(big.Int).Lsh(big.NewInt(n.High), 64), big.NewInt(n.Low))
	}
	check := func(want *big.Int) func(schema.Int128, bool) {
		return func(got schema.Int128, fits bool) {
			if fits || len(new(big.Int).Abs(want).String()) <= 38 {
				Expect(fits).To(BeTrue(), want.String())
				Expect(exactly(got).String()).To(Equal(want.String()))
			}
		}
	}
	for range 5000 {
		a, b := schema.Int128{High: half() / 4 * 3, Low: half()}, schema.Int128{High: half() / 4 * 3, Low: half()}
		x, y, digits := exactly(a), exactly(b), r.Int32N(40)
		Expect(a.Compare(b)).To(Equal(x.Cmp(y)))
		check(new(big.Int).Add(x, y))(a.Add(b))
		check(new(big.Int).Mul(x, big.NewInt(b.Low)))(a.Times(b.Low))
		value := schema.Scaled128Value(a, 2)
		Expect(value).To(Equal(schema.DecimalValue(decimal.NewFromBigInt(x, -2))))
		check(decimal.NewFromBigInt(x, digits).BigInt())(value.Unscaled128(2 + digits))
	}
})
