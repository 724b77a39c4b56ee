package logictest_test

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/schema"
	"github.com/troupe-db/troupe/specs/internal/logictest"
)

func TestLogicTest(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Logic test")
}

func run(file string, rows [][]any, failure error) logictest.Report {
	GinkgoHelper()
	records, err := logictest.Parse(file)
	Expect(err).NotTo(HaveOccurred())
	return logictest.Run(records, func(string) ([][]any, error) { return rows, failure })
}

var _ = Describe("The runner", func() {
	rows := [][]any{{9.99, ""}, {int32(10), nil}}

	DescribeTable("judges an answer",
		func(file string, passes bool) {
			report := run(file, rows, nil)
			Expect(report.Passed + len(report.Failures)).To(Equal(1))
			passed := report.Passed == 1
			Expect(passed).To(Equal(passes), "%v", report.Failures)
		},
		Entry("in the engine's order", "query IT\nq\n----\n9\n(empty)\n10\nNULL", true),
		Entry("in another order", "query IT nosort\nq\n----\n10\nNULL\n9\n(empty)", false),
		Entry("with rows sorted as text", "query RT rowsort\nq\n----\n10.000\nNULL\n9.990\n(empty)", true),
		Entry("with values sorted", "query IT valuesort\nq\n----\n(empty)\n10\n9\nNULL", true),
		Entry("by its hash", "query IT\nq\n----\n4 values hashing to a6f2596f9c457ec412eb88c6a4784baa", true),
		Entry("by another hash", "query IT\nq\n----\n4 values hashing to 0", false),
		Entry("of no rows", "query IT\nq", false),
		Entry("of another width", "query I\nq\n----\n9\n10", false),
		Entry("to a statement that must fail", "statement error\nq", false),
	)

	It("heeds guards and stops at a halt", func() {
		file := "onlyif sqlite\nhalt\n\n# note\nskipif mysql\nstatement ok\nq\n\nonlyif mysql\nstatement ok\nq\n\nhalt\n\nstatement ok\nq\n"
		Expect(run(file, nil, nil).Passed).To(Equal(1))
	})

	It("excuses only a query that is refused for a known habit", func() {
		byZero := schema.Errorf(schema.CodeDivisionByZero, "division by zero")
		Expect(run("query I\nq", nil, byZero).Excused).To(Equal(map[string]int{logictest.NullOnDivisionByZero: 1}))
		Expect(run("statement ok\nq", nil, byZero).Failures).To(HaveLen(1))
		Expect(run("query I\nq", nil, schema.Errorf(schema.CodeSyntax, "no")).Failures).To(HaveLen(1))
	})
})
