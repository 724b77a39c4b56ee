package planner_test

import (
	"fmt"
	"os"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/planner"
)

const tpchFolder = "../../shared/data/tpch"

// newTPCH returns the TPC-H tables as they are at scale 1, each partitioned by its whole key.
func newTPCH() *database {
	if _, err := os.Stat(tpchFolder); err != nil && os.Getenv("CI") != "true" {
		Skip("the TPC-H queries are not in " + tpchFolder)
	}
	return newDatabase(read(tpchFolder+"/schema.sql"),
		map[string]float64{
			"region": 5, "region.r_name": 5, "nation": 25, "nation.n_name": 25, "nation.n_regionkey": 5,
			"supplier": 1e4, "supplier.s_nationkey": 25, "supplier.s_name": 1e4,
			"customer": 15e4, "customer.c_nationkey": 25, "customer.c_mktsegment": 5, "customer.c_name": 15e4,
			"part": 2e5, "part.p_brand": 25, "part.p_type": 150, "part.p_size": 50, "part.p_container": 40,
			"partsupp": 8e5, "partsupp.ps_partkey": 2e5, "partsupp.ps_suppkey": 1e4,
			"orders": 15e5, "orders.o_custkey": 1e5, "orders.o_orderstatus": 3, "orders.o_orderpriority": 5, "orders.o_orderdate": 2406,
			"lineitem": 6e6, "lineitem.l_orderkey": 15e5, "lineitem.l_partkey": 2e5, "lineitem.l_suppkey": 1e4,
			"lineitem.l_returnflag": 3, "lineitem.l_linestatus": 2, "lineitem.l_shipmode": 7, "lineitem.l_shipinstruct": 4,
			"lineitem.l_shipdate": 2526,
		},
		map[string][2]string{
			"orders.o_orderdate": {"1992-01-01", "1998-08-02"}, "lineitem.l_shipdate": {"1992-01-02", "1998-12-01"},
			"lineitem.l_receiptdate": {"1992-01-04", "1998-12-31"}, "lineitem.l_quantity": {"1", "50"}, "part.p_size": {"1", "50"},
		})
}

var _ = Describe("The plan of a TPC-H query", func() {
	for number := 1; number <= 22; number++ {
		It(fmt.Sprintf("pairs no large inputs blindly and copies none: q%02d", number), func() {
			result, err := newTPCH().plan(read(fmt.Sprintf("%s/queries/q%02d.sql", tpchFolder, number)), planner.Options{})
			Expect(err).NotTo(HaveOccurred())
			for _, line := range result.Explain() {
				GinkgoWriter.Println(line)
			}
			for _, stage := range result.Plan.Stages {
				if stage.Delivery != messages.Stage_DELIVERY_REPARTITION {
					Expect(stage.Root.EstimatedRows).To(BeNumerically("<", 1e6))
				}
				eachOperator(stage.Root, func(operator *messages.Operator) {
					if join := operator.GetJoin(); join != nil && len(join.Keys) == 0 {
						Expect(min(operator.Inputs[0].EstimatedRows, operator.Inputs[1].EstimatedRows)).To(BeNumerically("<", 10))
					}
				})
			}
		})
	}
})

func eachOperator(operator *messages.Operator, visit func(*messages.Operator)) {
	visit(operator)
	for _, input := range operator.Inputs {
		eachOperator(input, visit)
	}
}
