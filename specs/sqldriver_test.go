package specs_test

import (
	"context"
	"database/sql"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/shopspring/decimal"

	"github.com/troupe-db/troupe/remote/client"
	_ "github.com/troupe-db/troupe/remote/sqldriver"
	"github.com/troupe-db/troupe/specs/internal/harness"
)

var _ = Describe("database/sql", Ordered, func() {
	var db *sql.DB
	count := func(ctx context.Context) (n int, err error) {
		err = db.QueryRowContext(ctx, `SELECT COUNT(*) FROM sale`).Scan(&n)
		return n, err
	}

	BeforeAll(func(ctx SpecContext) {
		var err error
		db, err = sql.Open("troupe", "troupe://"+harness.Start(harness.Options{Nodes: 3}).Node(2).Address())
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(db.Close)
		Expect(db.PingContext(ctx)).To(Succeed())
		Expect(db.ExecContext(ctx, `CREATE TABLE sale (id BIGINT AUTO_INCREMENT PRIMARY KEY, total DECIMAL(30,2), note VARCHAR(9), day DATE)`)).Error().NotTo(HaveOccurred())
	})

	It("keeps decimals exact, and describes its columns", func(ctx SpecContext) {
		total, day := decimal.RequireFromString("1234567890123456789012345.67"), time.Date(2009, 3, 4, 0, 0, 0, 0, time.UTC)
		insert, err := db.PrepareContext(ctx, `INSERT INTO sale (total, note, day) VALUES (?, ?, ?)`)
		Expect(err).NotTo(HaveOccurred())
		result, err := insert.ExecContext(ctx, total, sql.NullString{}, day)
		Expect(err).NotTo(HaveOccurred())
		Expect(result.RowsAffected()).To(BeEquivalentTo(1))
		id, err := result.LastInsertId()
		Expect(err).NotTo(HaveOccurred())

		rows, err := db.QueryContext(ctx, `SELECT total, note, day FROM sale WHERE id IN (?)`, []int64{id, -1})
		Expect(err).NotTo(HaveOccurred())
		defer rows.Close()
		types, err := rows.ColumnTypes()
		Expect(types[0].DatabaseTypeName(), err).To(Equal("DECIMAL"))
		precision, scale, _ := types[0].DecimalSize()
		length, _ := types[1].Length()
		Expect([]int64{precision, scale, length}).To(Equal([]int64{30, 2, 9}))
		var got struct {
			total decimal.Decimal
			note  *string
			day   time.Time
		}
		Expect(rows.Next()).To(BeTrue())
		Expect(rows.Scan(&got.total, &got.note, &got.day)).To(Succeed())
		Expect([]any{got.total.String(), got.note == nil, got.day}).To(Equal([]any{total.String(), true, day}))
	})

	It("gives a long result the values that it gives one row at a time", func(ctx SpecContext) {
		const query = `WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1100)
			SELECT i, k, CAST(k / 7.0 AS REAL), CAST(k AS DOUBLE), k * -0.01, k * 12345678901234567890.5, k % 2 = 0, NULL, REPEAT('é', k % 3),
				REPEAT('x', k / 9), DATE '2009-03-04' + k, DATEADD(SECOND, k, TIMESTAMP '1969-12-31 23:59:00.123456789'), CAST('1:02:' || (10 + k % 50) AS TIME),
				CAST(LPAD(CAST(k AS VARCHAR), 32, 'a') AS UUID), X'00ff', CAST('[' || k || ']' AS JSON)
			FROM (SELECT i, NULLIF(i, i / 5 * 5) AS k FROM n) numbered ORDER BY i`
		read := func(pageRows int) (all [][]any) {
			rows, err := db.QueryContext(ctx, query, client.PageSize(pageRows))
			Expect(err).NotTo(HaveOccurred())
			for rows.Next() {
				row, targets := make([]any, 16), make([]any, 16)
				for i := range row {
					targets[i] = &row[i]
				}
				Expect(rows.Scan(targets...)).To(Succeed())
				all = append(all, row)
			}
			Expect(all, rows.Err()).To(HaveLen(1100))
			return all
		}
		Expect(read(1000)).To(Equal(read(1)))
	})

	It("commits and rolls back, with or without a session", func(ctx SpecContext) {
		for _, first := range []string{`SELECT 1`, `USE PUBLIC`} {
			conn, err := db.Conn(ctx)
			Expect(err).NotTo(HaveOccurred())
			Expect(conn.ExecContext(ctx, first)).Error().NotTo(HaveOccurred())
			for _, end := range []func(*sql.Tx) error{(*sql.Tx).Rollback, (*sql.Tx).Commit} {
				tx, err := conn.BeginTx(ctx, nil)
				Expect(err).NotTo(HaveOccurred())
				Expect(tx.ExecContext(ctx, `INSERT INTO sale (total) VALUES (1)`)).Error().NotTo(HaveOccurred())
				Expect(end(tx)).To(Succeed())
			}
			Expect(conn.Close()).To(Succeed())
		}
		Expect(count(ctx)).To(Equal(3))
	})

	It("passes on codes, and stops a query when its context ends", func(ctx SpecContext) {
		Expect(db.ExecContext(ctx, `SELECT nothing FROM sale`)).Error().To(MatchError(client.ErrUnknownColumn))
		brief, cancel := context.WithTimeout(ctx, 50*time.Millisecond)
		defer cancel()
		const endless = `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 30000) SELECT SUM(a.i + b.i + c.i) FROM n a, n b, n c`
		Expect(db.QueryRowContext(brief, endless).Err()).To(MatchError(context.DeadlineExceeded))
		Expect(count(ctx)).To(Equal(3))
	})
})
