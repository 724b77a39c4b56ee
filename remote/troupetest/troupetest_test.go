package troupetest_test

import (
	"runtime"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/remote/client"
	"github.com/troupe-db/troupe/remote/troupetest"
	"github.com/troupe-db/troupe/schema"
)

func TestTroupetest(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Troupetest")
}

var _ troupetest.T = (*testing.T)(nil)

// shortTest is a test that ends when the spec says so.
type shortTest struct {
	troupetest.T
	cleanups []func()
}

func (t *shortTest) Cleanup(cleanup func()) { t.cleanups = append([]func(){cleanup}, t.cleanups...) }

var _ = Describe("New", func() {
	It("gives each caller an empty node of its own", func(ctx SpecContext) {
		first, second := troupetest.New(GinkgoT()), troupetest.New(GinkgoT())
		names, err := client.OpenCache[int, string](ctx, first, "names")
		Expect(err).NotTo(HaveOccurred())
		Expect(names.Put(ctx, 1, "Ada")).To(Succeed())

		var name string
		Expect(first.QueryRow(ctx, `SELECT _val FROM names WHERE _key = 1`).Scan(&name)).To(Succeed())
		Expect(name).To(Equal("Ada"))
		Expect(second.Exec(ctx, `DELETE FROM names`)).Error().To(MatchError(schema.CodeUnknownTable))
	})

	It("leaves nothing running after the test", func(ctx SpecContext) {
		before := runtime.NumGoroutine()
		for range 10 {
			test := &shortTest{T: GinkgoT()}
			grid := troupetest.New(test)
			for _, statement := range []string{`CREATE TABLE t (n INT)`, `INSERT INTO t VALUES (1), (2)`, `SELECT SUM(n) FROM t`} {
				Expect(grid.Exec(ctx, statement)).Error().NotTo(HaveOccurred())
			}
			for _, cleanup := range test.cleanups {
				cleanup()
			}
		}
		Eventually(runtime.NumGoroutine, "10s").Should(BeNumerically("<", before+10))
	})
})
