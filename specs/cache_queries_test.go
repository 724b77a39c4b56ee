package specs_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/remote/client"
	"github.com/troupe-db/troupe/remote/client/function"
	"github.com/troupe-db/troupe/remote/node"
	"github.com/troupe-db/troupe/schema"
	"github.com/troupe-db/troupe/specs/internal/harness"
)

type staffer struct {
	Org    int64  `troupe:"orgId,group=orgSalary:0"`
	Salary *int64 `troupe:"salary,group=orgSalary:1"`
	Age    int64  `troupe:"age,index,desc"`
	Nick   string
}

type (
	staffEntry = client.Entry[int64, staffer]
	// staffModel is the plain truth about a cache of staffers.
	staffModel []staffEntry
)

const staffPartitions = 8

func staffFunctions() []function.Function {
	return []function.Function{
		function.OfEntry("olderThan", func(_ int64, s staffer, age int64) bool { return s.Age > age }),
		function.OfEntry("badge", func(id int64, s staffer, prefix string) string { return fmt.Sprint(prefix, s.Nick, "/", id) }),
		function.OfEntry("explode", func(int64, staffer) bool { panic("boom") }),
		function.OfEntry("foreign", func(int64, struct{ Wings int }) bool { return true }),
		function.Scalar("decade", func(age int64) int64 { return age / 10 * 10 }),
		function.Scalar("refuse", func(int64) (bool, error) { return false, errors.New("not today") }),
	}
}

func startStaff(ctx context.Context) (*harness.Cluster, *client.Grid, *client.Cache[int64, staffer], staffModel) {
	GinkgoHelper()
	cluster := harness.Start(harness.Options{
		Nodes: 3, Config: node.Config{Partitions: staffPartitions, FailureTimeout: harness.SteadyFailure, Functions: staffFunctions()},
	})
	grid := cluster.Client()
	staff := openCache[int64, staffer](ctx, grid, "staff")
	random, loader, model := rand.New(rand.NewPCG(1, 2)), staff.Load(ctx), staffModel{}
	for id := range int64(1500) {
		s := staffer{Org: random.Int64N(6), Age: 20 + random.Int64N(45), Nick: fmt.Sprint("n", random.IntN(100))}
		if random.IntN(8) > 0 {
			s.Salary = new(random.Int64N(10))
		}
		model = append(model, staffEntry{Key: id, Value: s})
		Expect(loader.Add(id, s)).To(Succeed())
	}
	Expect(loader.Close()).To(Succeed())
	return cluster, grid, staff, model
}

func (m staffModel) where(holds func(staffEntry) bool) []staffEntry {
	return append([]staffEntry(nil), slices.DeleteFunc(slices.Clone(m), func(e staffEntry) bool { return !holds(e) })...)
}

func byStaffKey(entries []staffEntry, err error) ([]staffEntry, error) {
	return slices.SortedFunc(slices.Values(entries), func(a, b staffEntry) int { return cmp.Compare(a.Key, b.Key) }), err
}

// salaryRank puts NULL before any salary.
func salaryRank(salary *int64) int64 {
	if salary == nil {
		return -1
	}
	return *salary
}

func byOrgAndSalary(a, b staffEntry) int {
	return cmp.Or(cmp.Compare(a.Value.Org, b.Value.Org), cmp.Compare(salaryRank(a.Value.Salary), salaryRank(b.Value.Salary)))
}

// anyCriterion draws a criterion, perhaps against NULL, with the test that it stands for.
func anyCriterion(random *rand.Rand, field string, most int64) (client.ScanOption, func(rank int64) bool) {
	a, b := random.Int64N(most+1)-1, random.Int64N(most+1)-1
	value := func(rank int64) any {
		if rank < 0 {
			return nil
		}
		return rank
	}
	switch random.IntN(7) {
	case 0:
		return client.Eq(field, value(a)), func(x int64) bool { return x == a }
	case 1:
		return client.Lt(field, value(a)), func(x int64) bool { return x < a }
	case 2:
		return client.Lte(field, value(a)), func(x int64) bool { return x <= a }
	case 3:
		return client.Gt(field, value(a)), func(x int64) bool { return x > a }
	case 4:
		return client.Gte(field, value(a)), func(x int64) bool { return x >= a }
	case 5:
		return client.Between(field, value(a), value(b)), func(x int64) bool { return a <= x && x <= b }
	default:
		return client.In(field, value(a), value(b)), func(x int64) bool { return x == a || x == b }
	}
}

func expectRandomIndexQuery(ctx context.Context, random *rand.Rand, staff *client.Cache[int64, staffer], model staffModel) {
	GinkgoHelper()
	option, onOrg := anyCriterion(random, "orgId", 6)
	options, want := []client.ScanOption{option}, model.where(func(e staffEntry) bool { return onOrg(e.Value.Org) })
	for range random.IntN(3) {
		option, onSalary := anyCriterion(random, "salary", 10)
		options, want = append(options, option), staffModel(want).where(func(e staffEntry) bool { return onSalary(salaryRank(e.Value.Salary)) })
	}
	got, err := client.Collect(staff.Index(ctx, options...))
	Expect(byStaffKey(got, err)).To(Equal(want))
	Expect(slices.IsSortedFunc(got, byOrgAndSalary)).To(BeTrue(), "the entries should be in the index's order")
}

var _ = Describe("Cache queries on three nodes", Ordered, ContinueOnFailure, func() {
	var (
		cluster *harness.Cluster
		grid    *client.Grid
		staff   *client.Cache[int64, staffer]
		model   staffModel
	)
	BeforeAll(func(ctx SpecContext) { cluster, grid, staff, model = startStaff(ctx) })
	scan := func(ctx context.Context, options ...client.ScanOption) ([]staffEntry, error) {
		return byStaffKey(client.Collect(staff.Scan(ctx, options...)))
	}

	It("scans with a condition, a registered filter, or both", func(ctx SpecContext) {
		Expect(scan(ctx, client.PageSize(7))).To(BeEquivalentTo(model))
		Expect(scan(ctx, client.Filter("olderThan", 60))).To(Equal(model.where(func(e staffEntry) bool { return e.Value.Age > 60 })))
		Expect(scan(ctx, client.Filter("OLDERTHAN", 30), client.Where("Nick = ? OR decade(age) = ? -- either", "n7", 60))).To(Equal(
			model.where(func(e staffEntry) bool { return e.Value.Age > 30 && (e.Value.Nick == "n7" || e.Value.Age >= 60) })))
		Expect(scan(ctx, client.Limit(11))).To(HaveLen(11))
	})

	It("fetches keys, chosen fields, or what a function makes of an entry", func(ctx SpecContext) {
		first := client.Where("_key = ?", 0)
		Expect(scan(ctx, first, client.KeysOnly())).To(Equal([]staffEntry{{}}))
		Expect(scan(ctx, first, client.Fields("Nick", "age"))).To(Equal([]staffEntry{{Value: staffer{Nick: model[0].Value.Nick, Age: model[0].Value.Age}}}))
		Expect(client.Collect(client.Transform[string](ctx, staff, "badge", "#", client.Between("_key", 3, 5), client.Where("_key <> ?", 4)))).To(Equal(
			[]client.Entry[int64, string]{{Key: 3, Value: "#" + model[3].Value.Nick + "/3"}, {Key: 5, Value: "#" + model[5].Value.Nick + "/5"}}))
	})

	It("reads one partition or one node", func(ctx SpecContext) {
		owners := cluster.Map()
		ownedBy := func(holds func(partition int) bool) []staffEntry {
			return model.where(func(e staffEntry) bool {
				partition, err := staff.Partition(e.Key)
				return err == nil && holds(partition)
			})
		}
		for number := range staffPartitions {
			Expect(scan(ctx, client.InPartition(number))).To(Equal(ownedBy(func(partition int) bool { return partition == number })))
		}
		for _, member := range owners.Members {
			want := ownedBy(func(partition int) bool { return owners.Primary(partition) == member })
			Expect(scan(ctx, client.OnNode(member.Id))).To(Equal(want))
			local := openCache[int64, staffer](ctx, harness.Connect(member.Address), "staff")
			Expect(byStaffKey(client.Collect(local.Scan(ctx, client.Local())))).To(Equal(want))
		}
	})

	It("answers SQL within a place as if the table had no other rows, and replicated rows once", func(ctx SpecContext) {
		mustExec(ctx, grid, `CREATE TABLE org (id BIGINT PRIMARY KEY) WITH "template=replicated"`, "INSERT INTO org VALUES (0), (1), (2), (77)",
			"CREATE TABLE part (id BIGINT PRIMARY KEY, orgId BIGINT, age BIGINT)", "CREATE VIEW whole AS SELECT _key AS id, orgId, age FROM staffer")
		for _, place := range []client.QueryOption{client.InPartition(3), client.OnNode(cluster.Node(1).Address())} {
			mustExec(ctx, grid, "DELETE FROM part")
			Expect(grid.Exec(ctx, "INSERT INTO part SELECT * FROM whole", place)).To(BeNumerically("<", len(model)))
			for _, query := range []string{
				"SELECT COUNT(*) FROM $T WHERE id IN (1, 2, 3, 4, 5, 6, 7, 8)",
				"SELECT COUNT(*), COUNT(b.id) FROM $T a LEFT JOIN $T b ON b.id = a.age + a.id",
				"SELECT o.id, COUNT(t.id) FROM org o LEFT JOIN $T t ON t.orgId = o.id GROUP BY o.id ORDER BY 1",
				"SELECT id FROM org UNION ALL SELECT COUNT(DISTINCT age) FROM $T ORDER BY 1",
			} {
				want, err := answerOf(ctx, grid, strings.ReplaceAll(query, "$T", "part"))
				Expect(err).NotTo(HaveOccurred())
				Expect(answerOf(ctx, grid, strings.ReplaceAll(query, "$T", "whole"), place)).To(Equal(want), query)
			}
		}
		codes := openCache[int64, string](ctx, grid, "codes", client.Replicated())
		Expect(codes.Put(ctx, 1, "one")).To(Succeed())
		Expect(client.Collect(codes.Scan(ctx, client.Local()))).To(HaveLen(1))
		Expect(client.Collect(codes.Scan(ctx, client.InPartition(staffPartitions)))).To(HaveLen(1))
		Expect(client.Collect(codes.Scan(ctx, client.InPartition(0)))).Error().To(MatchError(schema.CodeBadArgument))
	})

	It("answers random criteria in index order, with NULL least", func(ctx SpecContext) {
		random := rand.New(rand.NewPCG(uint64(GinkgoRandomSeed()), 0))
		for range 100 {
			expectRandomIndexQuery(ctx, random, staff, model)
		}
	})

	It("reads a whole index, or the primary key, with a filter and a limit", func(ctx SpecContext) {
		Expect(client.Collect(staff.Index(ctx))).To(BeEquivalentTo(model))
		var plan string
		oldest, err := client.Collect(staff.Index(ctx, client.UsingIndex("staffer_age_idx"), client.Where("orgId = 2"), client.Limit(20), client.PlanInto(&plan)))
		Expect(err).NotTo(HaveOccurred())
		ages := func(entries []staffEntry) (ages []int64) {
			for _, e := range entries {
				ages = append(ages, -e.Value.Age)
			}
			return ages
		}
		Expect(ages(oldest)).To(Equal(slices.Sorted(slices.Values(ages(model.where(func(e staffEntry) bool { return e.Value.Org == 2 }))))[:20]))
		Expect(plan).To(ContainSubstring("staffer_age_IDX"))
		Expect(client.Collect(staff.Index(ctx, client.Lt("orgId", 1), client.PlanInto(&plan)))).NotTo(BeEmpty())
		Expect(plan).To(ContainSubstring("orgSalary"))
	})

	It("calls a scalar function from SQL", func(ctx SpecContext) {
		decades := map[int64]bool{}
		for _, e := range model {
			decades[e.Value.Age/10*10] = true
		}
		Expect(client.Select[int64](ctx, staff, "SELECT decade(age) FROM staffer GROUP BY decade(age) ORDER BY 1")).To(Equal(slices.Sorted(maps.Keys(decades))))
		Expect(answerOf(ctx, grid, "SELECT decade(42), decade(NULL) IS NULL")).To(HaveExactElements(MatchRegexp(`(?i)40.*true`)))
		Expect(answerOf(ctx, grid, "SELECT decade(1, 2)")).Error().To(MatchError(client.ErrUnknownFunction))
		Expect(answerOf(ctx, grid, "SELECT olderThan('', 1)")).Error().To(MatchError(client.ErrUnknownFunction))
	})

	It("sees a transaction's own writes", func(ctx SpecContext) {
		inside := staff.In(beginTx(ctx, grid))
		Expect(inside.Put(ctx, -1, staffer{Age: 99})).To(Succeed())
		Expect(client.Collect(inside.Index(ctx, client.Gt("age", 60), client.Filter("olderThan", 90)))).To(Equal([]staffEntry{{Key: -1, Value: staffer{Age: 99}}}))
	})

	DescribeTable("says why a query is wrong",
		func(ctx SpecContext, option client.ScanOption, code schema.Code, why string) {
			_, err := scan(ctx, option)
			Expect(err).To(MatchError(code))
			Expect(err).To(MatchError(ContainSubstring(why)))
		},
		Entry(nil, client.Gt("salary", 1), client.ErrUnknownIndex, "orgSalary is on (orgId, salary)"),
		Entry(nil, client.UsingIndex("orgSalry"), client.ErrUnknownIndex, "orgSalary"),
		Entry(nil, client.Eq("agee", 1), client.ErrUnknownColumn, "age?"),
		Entry(nil, client.Eq("age", "old"), schema.CodeBadValue, "old"),
		Entry(nil, client.Fields("wings"), client.ErrUnknownColumn, "wings"),
		Entry(nil, client.Where("age > ?"), client.ErrParameterCount, "takes 1"),
		Entry(nil, client.Where("refuse(age)"), client.ErrFunctionFailed, "not today"),
		Entry(nil, client.Filter("explode"), client.ErrFunctionFailed, "boom"),
		Entry(nil, client.Filter("olderThen", 1), client.ErrUnknownFunction, "OLDERTHAN"),
		Entry(nil, client.Filter("olderThan"), client.ErrParameterCount, "takes 1"),
		Entry(nil, client.Filter("badge", "#"), client.ErrTypeMismatch, "BOOLEAN"),
		Entry(nil, client.Filter("foreign"), client.ErrTypeMismatch, "Wings"),
		Entry(nil, client.OnNode("nobody"), schema.CodeBadArgument, "nobody"),
		Entry(nil, client.InPartition(99), schema.CodeBadArgument, "99"),
	)

	It("frees every node when a loop breaks early", func(ctx SpecContext) {
		for _, err := range staff.Index(ctx, client.PageSize(1)) {
			Expect(err).NotTo(HaveOccurred())
			break
		}
		expectNothingHeld(dialWire(cluster.Node(0).Address()))
	})

	It("gives whole answers or a named error while a node fails", func(ctx SpecContext) {
		var got []staffEntry
		var failure error
		for entry, err := range staff.Scan(ctx, client.PageSize(5)) {
			if failure = err; len(got) == 0 {
				cluster.Node(1).Kill()
			}
			got = append(got, entry)
		}
		if failure == nil {
			Expect(byStaffKey(got, nil)).To(BeEquivalentTo(model))
		} else {
			Expect(failure).To(Or(MatchError(client.ErrNodeLost), MatchError(client.ErrUnavailable)))
		}
		// These start before the cluster has noticed, and wait for the new primaries.
		Expect(scan(ctx, client.Filter("olderThan", 50))).To(Equal(model.where(func(e staffEntry) bool { return e.Value.Age > 50 })))
		random := rand.New(rand.NewPCG(uint64(GinkgoRandomSeed()), 1))
		for range 20 {
			expectRandomIndexQuery(ctx, random, staff, model)
		}
	})
})
