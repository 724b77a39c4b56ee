package specs_test

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/remote/client"
)

// squares is a cache in which each key maps to its square, so that any entry can be checked.
type squares struct {
	*client.Cache[int64, int64]
	grid *client.Grid
}

const squareCount = 200

func openSquares(ctx context.Context, grid *client.Grid) squares {
	GinkgoHelper()
	return squares{openCache[int64, int64](ctx, grid, "squares"), grid}
}

func fillSquares(ctx context.Context, grid *client.Grid) squares {
	GinkgoHelper()
	s := openSquares(ctx, grid)
	for key := range int64(squareCount) {
		Expect(s.Put(ctx, key, key*key)).To(Succeed())
	}
	return s
}

// count is the number of right entries, by SQL.
func (s squares) count(ctx context.Context) (count int, err error) {
	err = s.grid.QueryRow(ctx, `SELECT COUNT(*) FROM squares WHERE _val = _key * _key`).Scan(&count)
	return count, err
}

func (s squares) expectWhole(ctx context.Context) {
	GinkgoHelper()
	for key := range int64(squareCount) {
		value, found, err := s.Get(ctx, key)
		Expect(err).NotTo(HaveOccurred())
		Expect([]any{value, found}).To(Equal([]any{key * key, true}))
	}
	Expect(s.count(ctx)).To(Equal(squareCount))
}

// keepBusy runs puts, inserts, updates and queries that must all succeed, until the returned function
// is called. That checks that each insert and update was applied once.
func (s squares) keepBusy(ctx context.Context) (finish func()) {
	GinkgoHelper()
	mustExec(ctx, s.grid, `CREATE TABLE events (n BIGINT)`)
	mustExec(ctx, s.grid, `CREATE TABLE counters (id BIGINT PRIMARY KEY, n BIGINT)`)
	mustExec(ctx, s.grid, `INSERT INTO counters SELECT _key, 0 FROM squares`)
	var inserted, updated int64
	workers := startCrew(
		func(round int64) {
			key := round % squareCount
			Expect(s.Put(ctx, key, key*key)).To(Succeed())
		},
		func(round int64) {
			Expect(s.grid.Exec(ctx, `INSERT INTO events VALUES (?), (?)`, round, -round)).To(BeEquivalentTo(2))
			inserted += 2
		},
		func(round int64) {
			Expect(s.grid.Exec(ctx, `UPDATE counters SET n = n + 1 WHERE id = ?`, round%squareCount)).To(BeEquivalentTo(1))
			updated++
		},
		func(int64) { Expect(s.count(ctx)).To(Equal(squareCount)) },
	)
	return func() {
		GinkgoHelper()
		workers.stop()
		Expect(numberOf(ctx, s.grid, `SELECT COUNT(*) FROM events`)).To(Equal(inserted))
		Expect(numberOf(ctx, s.grid, `SELECT SUM(n) FROM counters`)).To(BeEquivalentTo(updated))
		s.expectWhole(ctx)
	}
}
