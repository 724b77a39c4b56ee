package fragment

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/schema"
)

var _ = Describe("A batch of long rows", func() {
	It("is packed in parts of bounded size, in order", func() {
		batch := schema.NewBatch([]schema.Type{schema.TypeOf(schema.BigInt), schema.TypeOf(schema.Varchar)})
		for i := range int64(9) {
			batch.AppendRow(schema.Row{schema.IntValue(i), schema.StringValue(strings.Repeat("x", packedBatchBytes/3))})
		}
		var numbers []int64
		Expect(packParts(batch, func(packed []byte) error {
			Expect(len(packed)).To(BeNumerically("<", packedBatchBytes+100))
			var part schema.Batch
			_, err := part.Unpack(packed)
			numbers = append(numbers, part.Columns[0].Ints...)
			return err
		})).To(Succeed())
		Expect(numbers).To(Equal([]int64{0, 1, 2, 3, 4, 5, 6, 7, 8}))
	})
})
