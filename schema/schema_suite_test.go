package schema_test

import (
	"math"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/shopspring/decimal"

	"github.com/troupe-db/troupe/schema"
)

func TestSchema(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "schema")
}

func seeded() *rand.Rand { return rand.New(rand.NewPCG(uint64(GinkgoRandomSeed()), 0)) }

func must[T any](value T, err error) T {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	return value
}

func typeNamed(name string) schema.Type { return must(schema.ParseType(name)) }

// randomValue favours edges and near misses, where encodings go wrong.
func randomValue(r *rand.Rand, kind schema.Kind) schema.Value {
	least, greatest := kind.Range()
	n := min(max(int64(r.Uint64())>>r.IntN(64), least), greatest)
	switch {
	case r.IntN(10) == 0:
		return schema.Value{}
	case kind == schema.Decimal:
		unscaled := new(big.Int).Mul(big.NewInt(n), big.NewInt(schema.PowersOfTen[r.IntN(4)]))
		return schema.DecimalValue(decimal.NewFromBigInt(unscaled, -r.Int32N(6))).Trimmed()
	case kind == schema.Double:
		return schema.FloatValue([]float64{0, math.Copysign(0, -1), math.NaN(), math.Inf(1), math.Inf(-1), float64(n), float64(n) / 7}[r.IntN(7)])
	case kind == schema.Varchar:
		return schema.StringValue(strings.Repeat([]string{"a", "\x00", "é", "\xff"}[r.IntN(4)], r.IntN(3)) + strings.Repeat("\x00", r.IntN(2)))
	case kind == schema.Timestamp:
		return schema.TimestampValue(kind, n, r.Int32N(2)*999)
	default:
		return schema.NumberValue(kind, n)
	}
}
