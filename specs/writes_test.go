package specs_test

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/remote/client"
	"github.com/troupe-db/troupe/specs/internal/harness"
)

var _ = Describe("Writes by key and by SQL together", Ordered, ContinueOnFailure, func() {
	type ticket struct {
		Holder string `troupe:"holder"`
	}
	var grid *client.Grid
	run := func(ctx context.Context, text string, arguments ...any) {
		GinkgoHelper()
		Expect(grid.Exec(ctx, text, arguments...)).Error().NotTo(HaveOccurred())
	}

	BeforeAll(func() {
		grid = harness.Connect(harness.Start(harness.Options{Nodes: 3}).Node(1).Address())
	})

	DescribeTable("generate ids past all that were given", func(ctx SpecContext, definition string) {
		run(ctx, `CREATE TABLE ticket `+definition)
		DeferCleanup(run, `DROP TABLE ticket`)
		tickets := openCache[int64, ticket](ctx, grid, "ticket")
		next := func() (id int64) {
			GinkgoHelper()
			run(ctx, `INSERT INTO ticket (holder) VALUES (NULL)`)
			Expect(grid.QueryRow(ctx, `SELECT MAX(id) FROM ticket WHERE holder IS NULL`).Scan(&id)).To(Succeed())
			return id
		}

		for i, holder := range []string{"a", "b", "c"} { // The later ones find their plan cached.
			run(ctx, `INSERT INTO ticket VALUES (?, ?)`, i+1, holder)
		}
		Expect(next()).To(BeEquivalentTo(4))
		Expect(tickets.Put(ctx, 10, ticket{"d"})).To(Succeed())
		Expect(next()).To(BeEquivalentTo(11))
		Expect(tickets.PutAll(ctx, map[int64]ticket{10: {"e"}, 19: {"f"}, 20: {"g"}})).To(Succeed())
		Expect(next()).To(BeEquivalentTo(21))
		Expect(grid.Transact(ctx, func(tx *client.Tx) error { return tickets.In(tx).Put(ctx, 30, ticket{"h"}) })).To(Succeed())
		Expect(next()).To(BeEquivalentTo(31))
		Expect(grid.Transact(ctx, func(tx *client.Tx) error {
			Expect(tickets.In(tx).Put(ctx, 40, ticket{"i"})).To(Succeed())
			_, err := tx.Exec(ctx, `INSERT INTO ticket (holder) VALUES ('j')`)
			return err
		})).To(Succeed())
		Expect(valueAt(ctx, tickets, 41)).To(Equal(ticket{"j"}))
		run(ctx, `UPDATE ticket SET id = 50 WHERE id = 1`)
		Expect(next()).To(BeEquivalentTo(51))
	},
		Entry("in a partitioned table", `(id BIGINT AUTO_INCREMENT PRIMARY KEY, holder VARCHAR)`),
		Entry("in a replicated table", `(id BIGINT AUTO_INCREMENT PRIMARY KEY, holder VARCHAR) WITH "template=replicated"`),
		Entry("beside a unique column", `(id BIGINT AUTO_INCREMENT PRIMARY KEY, holder VARCHAR UNIQUE)`),
	)

	It("name the value that breaks a UNIQUE across partitions", func(ctx SpecContext) {
		run(ctx, `CREATE TABLE pass (id BIGINT PRIMARY KEY, holder VARCHAR UNIQUE)`)
		run(ctx, `INSERT INTO pass VALUES (1, 'Ann')`)
		duplicate := And(MatchError(client.ErrDuplicateKey), MatchError(ContainSubstring("duplicate key ('Ann') in unique index pass_holder_IDX")))
		Expect(openCache[int64, ticket](ctx, grid, "pass").Put(ctx, 2, ticket{"Ann"})).To(duplicate)
		_, err := grid.Exec(ctx, `INSERT INTO pass VALUES (3, 'Ann')`)
		Expect(err).To(duplicate)
	})

	It("keep untagged fields through a MERGE", func(ctx SpecContext) {
		type parcel struct {
			Grams int32  `troupe:"grams"`
			Town  string `troupe:"town"`
			Memo  string
		}
		parcels := openCache[int64, parcel](ctx, grid, "parcel")
		Expect(parcels.Put(ctx, 1, parcel{5, "Oslo", "fragile"})).To(Succeed())
		run(ctx, `MERGE INTO parcel (_key, grams) VALUES (1, 6), (2, 7)`)
		Expect(valueAt(ctx, parcels, 1)).To(Equal(parcel{Grams: 6, Memo: "fragile"}))
		Expect(valueAt(ctx, parcels, 2)).To(Equal(parcel{Grams: 7}))
		for grams := range int32(3) {
			run(ctx, `MERGE INTO parcel (_key, grams) VALUES (?, ?)`, 1, grams)
			Expect(valueAt(ctx, parcels, 1)).To(Equal(parcel{Grams: grams, Memo: "fragile"}))
		}
	})
})
