package specs_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"

	"github.com/go-sql-driver/mysql"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// mysqlConn is one connection of go-sql-driver/mysql.
type mysqlConn struct{ *sql.Conn }

func tryMySQL(ctx context.Context, dsn string) (mysqlConn, error) {
	db, err := sql.Open("mysql", dsn)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(db.Close)
	conn, err := db.Conn(ctx)
	if err == nil {
		DeferCleanup(func() { _ = conn.Close() }) // The spec may have broken it.
	}
	return mysqlConn{conn}, err
}

func (c mysqlConn) try(ctx context.Context, text string, args ...any) error {
	_, err := c.ExecContext(ctx, text, args...)
	return err
}

func (c mysqlConn) exec(ctx context.Context, statements ...string) {
	GinkgoHelper()
	for _, text := range statements {
		Expect(c.try(ctx, text)).To(Succeed(), text)
	}
}

// lines gives each row as its fields between bars.
func (c mysqlConn) lines(ctx context.Context, text string, args ...any) (lines []string) {
	GinkgoHelper()
	rows, err := c.QueryContext(ctx, text, args...)
	Expect(err).NotTo(HaveOccurred(), text)
	defer rows.Close()
	names, _ := rows.Columns()
	for rows.Next() {
		fields, targets := make([]string, len(names)), make([]any, len(names))
		for i := range targets {
			targets[i] = &sql.NullString{}
		}
		Expect(rows.Scan(targets...)).To(Succeed())
		for i, target := range targets {
			fields[i] = target.(*sql.NullString).String
		}
		lines = append(lines, strings.Join(fields, "|"))
	}
	Expect(rows.Err()).NotTo(HaveOccurred())
	return lines
}

func failWithNumber(number int, state string) OmegaMatcher {
	return WithTransform(func(err error) string {
		if failure, ok := errors.AsType[*mysql.MySQLError](err); ok {
			return fmt.Sprintf("%d %s", failure.Number, failure.SQLState[:])
		}
		return fmt.Sprint(err)
	}, Equal(fmt.Sprintf("%d %s", number, state)))
}
