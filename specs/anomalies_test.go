package specs_test

import (
	"context"
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/remote/client"
	"github.com/troupe-db/troupe/remote/node"
	"github.com/troupe-db/troupe/specs/internal/harness"
)

// access is one way for a transaction to reach the table cell, of keys k and values v.
type access struct {
	read  func(ctx context.Context, tx *client.Tx, key int64) (int64, error)
	write func(ctx context.Context, tx *client.Tx, key, value int64) error
	// countAbove searches for values above a bound.
	countAbove func(ctx context.Context, tx *client.Tx, bound int64) (int64, error)
}

func accessByKey(cells *client.Cache[int64, int64]) access {
	return access{
		read: func(ctx context.Context, tx *client.Tx, key int64) (int64, error) {
			value, _, err := cells.In(tx).Get(ctx, key)
			return value, err
		},
		write: func(ctx context.Context, tx *client.Tx, key, value int64) error {
			return cells.In(tx).Put(ctx, key, value)
		},
		countAbove: func(ctx context.Context, tx *client.Tx, bound int64) (count int64, err error) {
			for _, err = range cells.In(tx).Scan(ctx, client.Where("v > ?", bound)) {
				count++
			}
			return count, err
		},
	}
}

func accessBySQL(*client.Cache[int64, int64]) access {
	number := func(text string) func(context.Context, *client.Tx, int64) (int64, error) {
		return func(ctx context.Context, tx *client.Tx, argument int64) (result int64, err error) {
			err = tx.QueryRow(ctx, text, argument).Scan(&result)
			return result, err
		}
	}
	return access{
		read:       number(`SELECT COALESCE(MAX(v), 0) FROM cell WHERE k = ?`),
		countAbove: number(`SELECT COUNT(*) FROM cell WHERE v > ?`),
		write: func(ctx context.Context, tx *client.Tx, key, value int64) error {
			_, err := tx.Exec(ctx, `MERGE INTO cell (k, v) VALUES (?, ?)`, key, value)
			return err
		},
	}
}

var _ = DescribeTableSubtree("Transactions show no anomaly", func(nodes, partitions int, with string) {
	Describe("", Ordered, ContinueOnFailure, func() {
		var grid *client.Grid
		var cells *client.Cache[int64, int64]
		// x and y lie on different nodes, where there are several; p and q are absent.
		var x, y int64
		const p, q = 1001, 1002

		BeforeAll(func(ctx SpecContext) {
			cluster := harness.Start(harness.Options{Nodes: nodes, Config: node.Config{Partitions: partitions}})
			grid = cluster.Client()
			mustExec(ctx, grid, `CREATE TABLE cell (k BIGINT PRIMARY KEY, v BIGINT)`+with, `CREATE INDEX ON cell (v)`)
			cells = openCache[int64, int64](ctx, grid, "cell")
			nodeOf := func(key int64) *harness.Node {
				partition, _ := cells.Partition(key)
				return cluster.PrimaryOf(partition)
			}
			for x, y = 0, 1; nodes > 1 && with == "" && nodeOf(x) == nodeOf(y); {
				y++
			}
		})

		for i, accessTo := range []func(*client.Cache[int64, int64]) access{accessByKey, accessBySQL} {
			Describe([]string{"by key", "by SQL"}[i], func() {
				var by access
				var first, second *client.Tx
				BeforeEach(func(ctx SpecContext) {
					Expect(cells.Clear(ctx)).To(Succeed())
					Expect(cells.PutAll(ctx, map[int64]int64{x: 10, y: 20})).To(Succeed())
					by, first, second = accessTo(cells), beginTx(ctx, grid), beginTx(ctx, grid)
				})
				// finish writes and commits, and returns the first error: a conflict may show in either.
				finish := func(ctx context.Context, tx *client.Tx, key, value int64) error {
					if err := by.write(ctx, tx, key, value); err != nil {
						return err
					}
					return tx.Commit(ctx)
				}
				stored := func(ctx context.Context) string { return fmt.Sprint(valueAt(ctx, cells, x), valueAt(ctx, cells, y)) }

				It("no dirty write", func(ctx SpecContext) {
					Expect(by.write(ctx, first, x, 11)).To(Succeed())
					Expect(by.write(ctx, second, x, 12)).To(Succeed())
					Expect(by.write(ctx, second, y, 22)).To(Succeed())
					Expect(finish(ctx, first, y, 21)).To(Succeed())
					if err := second.Commit(ctx); err != nil {
						Expect(err).To(MatchError(client.ErrConflict))
						Expect(stored(ctx)).To(Equal("11 21"))
					} else {
						Expect(stored(ctx)).To(Equal("12 22"))
					}
				})

				It("no dirty read", func(ctx SpecContext) {
					Expect(by.write(ctx, first, x, 11)).To(Succeed())
					Expect(by.read(ctx, first, x)).To(BeEquivalentTo(11))
					Expect(by.countAbove(ctx, first, 10)).To(BeEquivalentTo(2))
					Expect(by.read(ctx, second, x)).To(BeEquivalentTo(10))
					Expect(by.countAbove(ctx, second, 10)).To(BeEquivalentTo(1))
					Expect(first.Rollback(ctx)).To(Succeed())
					Expect(stored(ctx)).To(Equal("10 20"))
				})

				It("no fuzzy read", func(ctx SpecContext) {
					Expect(by.read(ctx, first, x)).To(BeEquivalentTo(10))
					Expect(finish(ctx, second, x, 11)).To(Succeed())
					Expect(by.read(ctx, first, x)).To(BeEquivalentTo(10))
				})

				It("no lost update", func(ctx SpecContext) {
					Expect(by.read(ctx, first, x)).To(BeEquivalentTo(10))
					Expect(by.read(ctx, second, x)).To(BeEquivalentTo(10))
					Expect(finish(ctx, first, x, 11)).To(Succeed())
					Expect(finish(ctx, second, x, 15)).To(MatchError(client.ErrConflict))
					Expect(stored(ctx)).To(Equal("11 20"))
				})

				It("no read skew", func(ctx SpecContext) {
					reader := beginTx(ctx, grid, client.ReadOnly())
					Expect(by.read(ctx, reader, x)).To(BeEquivalentTo(10))
					Expect(by.read(ctx, first, x)).To(BeEquivalentTo(10))
					Expect(by.write(ctx, second, x, 5)).To(Succeed())
					Expect(finish(ctx, second, y, 25)).To(Succeed())
					Expect(by.read(ctx, reader, y)).To(BeEquivalentTo(20))
					Expect(reader.Commit(ctx)).To(Succeed())
					if value, err := by.read(ctx, first, y); err != nil {
						Expect(err).To(MatchError(client.ErrConflict))
					} else {
						Expect(value).To(BeEquivalentTo(20))
					}
				})

				It("no phantom", func(ctx SpecContext) {
					Expect(by.countAbove(ctx, first, 15)).To(BeEquivalentTo(1))
					Expect(finish(ctx, second, p, 30)).To(Succeed())
					Expect(by.countAbove(ctx, first, 15)).To(BeEquivalentTo(1))
					Expect(finish(ctx, first, x, 1)).To(MatchError(client.ErrConflict))
				})

				It("no write skew on rows, present or absent", func(ctx SpecContext) {
					for _, keys := range [][2]int64{{x, y}, {p, q}} {
						first, second = beginTx(ctx, grid), beginTx(ctx, grid)
						Expect(by.read(ctx, first, keys[0])).Error().To(Succeed())
						Expect(by.read(ctx, second, keys[1])).Error().To(Succeed())
						Expect(finish(ctx, first, keys[1], -1)).To(Succeed())
						Expect(finish(ctx, second, keys[0], -1)).To(MatchError(client.ErrConflict))
					}
				})

				It("no write skew on a predicate", func(ctx SpecContext) {
					Expect(by.countAbove(ctx, first, 100)).To(BeZero())
					Expect(by.countAbove(ctx, second, 100)).To(BeZero())
					Expect(finish(ctx, first, p, 101)).To(Succeed())
					Expect(finish(ctx, second, q, 102)).To(MatchError(client.ErrConflict))
				})

				if with == "" {
					It("and no conflict between those that share nothing", func(ctx SpecContext) {
						Expect(by.countAbove(ctx, first, 100)).To(BeZero())
						Expect(by.read(ctx, first, x)).To(BeEquivalentTo(10))
						Expect(by.read(ctx, second, y)).To(BeEquivalentTo(20))
						Expect(finish(ctx, second, y, 21)).To(Succeed())
						Expect(finish(ctx, first, x, 11)).To(Succeed())
					})
				}
			})
		}
	})
},
	Entry("on one partition", 1, 1, ""),
	Entry("across nodes", 3, 6, ""),
	Entry("on a replicated table", 2, 2, ` WITH "template=replicated"`),
)
