package keys_test

import (
	"math"
	"math/rand/v2"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/actors/internal/exec/keys"
	"github.com/troupe-db/troupe/schema"
)

func TestKeys(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "keys")
}

// batchNear returns rows of one or two columns, whose values lie in a range that changes from batch to batch.
// In some batches most rows repeat the one before.
func batchNear(random *rand.Rand, center int64, types []schema.Type) *schema.Batch {
	batch, spread := schema.NewBatch(types), int64(1)<<random.IntN(13)
	from, nulls := center-random.Int64N(2*spread), random.IntN(3) == 0
	row, repeats := make(schema.Row, len(types)), 1+3*random.IntN(2)
	for range 1 + random.IntN(1<<random.IntN(10)) {
		for i, t := range types {
			switch {
			case batch.Len > 0 && random.IntN(repeats) > 0:
			case nulls && random.IntN(9) == 0:
				row[i] = schema.Value{}
			default:
				value, err := schema.Cast(schema.IntValue(from+random.Int64N(spread)), t)
				Expect(err).NotTo(HaveOccurred())
				row[i] = value
			}
		}
		batch.AppendRow(row)
	}
	return batch
}

var _ = DescribeTable("a table numbers keys as a map does, while they grow dense and sparse by turns", func(center int64, kinds ...schema.Kind) {
	var types []schema.Type
	var columns []uint32
	for i, kind := range kinds {
		types, columns = append(types, schema.TypeOf(kind)), append(columns, uint32(i))
	}
	random, cursor := rand.New(rand.NewPCG(1, uint64(center))), keys.NewCursor(columns)
	var table keys.Table
	for range 30 {
		table.Reset()
		numbers := map[string]int32{}
		for range 12 {
			batch, adds := batchNear(random, center, types), random.IntN(3) > 0
			expected, expectedFresh := make([]int32, batch.Len), 0
			var ids, fresh []int32
			if adds {
				ids, fresh = cursor.Add(&table, batch)
			} else {
				ids = cursor.Find(&table, batch)
			}
			keyOf := func(row int) string { return string(schema.AppendValues(nil, batch.Row(row, nil))) }
			for _, row := range fresh {
				if _, known := numbers[keyOf(int(row))]; !known {
					numbers[keyOf(int(row))], expectedFresh = int32(len(numbers)), expectedFresh+1
				}
			}
			for row := range expected {
				number, known := numbers[keyOf(row)]
				if expected[row] = number; !known && !adds {
					expected[row] = keys.Absent
				}
			}
			Expect(ids).To(Equal(expected))
			Expect(fresh).To(HaveLen(expectedFresh))
			Expect(table.Len()).To(Equal(len(numbers)))
		}
	}
},
	Entry("integers", int64(0), schema.BigInt),
	Entry("integers that wrap from the greatest to the least", int64(math.MaxInt64), schema.BigInt),
	Entry("strings", int64(0), schema.Varchar),
	Entry("decimals", int64(1)<<58, schema.Decimal),
	Entry("floats", int64(0), schema.Double),
	Entry("pairs", int64(0), schema.Int, schema.Varchar),
)

var _ = It("tells strings apart by any byte and by trailing zeros, wherever they lie in a batch", func() {
	random, cursor, numbers := rand.New(rand.NewPCG(1, 2)), keys.NewCursor([]uint32{0}), map[string]int32{}
	var table keys.Table
	for range 300 {
		batch := schema.NewBatch([]schema.Type{schema.TypeOf(schema.Varchar)})
		var expected []int32
		for range 1 + random.IntN(50) {
			text := make([]byte, random.IntN(20))
			if at := random.IntN(len(text) + 1); at < len(text) {
				text[at] = byte(random.IntN(4))
			}
			if _, known := numbers[string(text)]; !known {
				numbers[string(text)] = int32(len(numbers))
			}
			batch.AppendRow(schema.Row{schema.StringValue(string(text))})
			expected = append(expected, numbers[string(text)])
		}
		ids, _ := cursor.Add(&table, batch)
		Expect(ids).To(Equal(expected))
	}
})
