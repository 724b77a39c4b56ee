package specs_test

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/remote/client"
	"github.com/troupe-db/troupe/remote/node"
	"github.com/troupe-db/troupe/schema"
	"github.com/troupe-db/troupe/specs/internal/harness"
)

var _ = Describe("A node at --memory", func() {
	It("refuses to grow past its memory, and uses again what deletes free", func(ctx SpecContext) {
		cluster := harness.Start(harness.Options{Config: node.Config{Partitions: 4, Memory: 4 << 20}})
		cache := openCache[int, string](ctx, cluster.Client(), "pages")
		page := func(key int) string { return fmt.Sprintf("%10000d", key) }
		fill := func(first int) (stored int) {
			for ; stored < 2000; stored++ {
				if err := cache.Put(ctx, first+stored, page(first+stored)); err != nil {
					Expect(err).To(MatchError(schema.CodeOutOfMemory))
					break
				}
			}
			return stored
		}
		stored := fill(0)
		Expect(stored).To(BeNumerically("~", 300, 150))
		for key := range stored {
			value, _, err := cache.Get(ctx, key)
			Expect(value, err).To(Equal(page(key)))
			Expect(cache.Delete(ctx, key)).Error().NotTo(HaveOccurred())
		}
		Eventually(fill).WithArguments(stored).Should(BeNumerically(">", stored/2))
	})

	It("counts an open transaction's writes against its memory, until they are rolled back", func(ctx SpecContext) {
		grid := harness.Start(harness.Options{Config: node.Config{Partitions: 4, Memory: 4 << 20}}).Client()
		pages, page := openCache[int, string](ctx, grid, "pages"), strings.Repeat("x", 100_000)
		tx := beginTx(ctx, grid, client.Bulk())
		var err error
		written := 0
		for ; err == nil && written < 100; written++ {
			err = pages.In(tx).Put(ctx, written, page)
		}
		Expect(err).To(MatchError(schema.CodeOutOfMemory))
		Expect(written).To(BeNumerically("<", 40), "they should be refused before their bytes alone fill the node")
		Expect(tx.Rollback(ctx)).To(Succeed())
		Eventually(pages.Put).WithArguments(ctx, 1, page).Should(Succeed())
	})
})
