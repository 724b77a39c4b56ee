package main

import (
	"context"
	"database/sql"
	"time"

	_ "github.com/go-sql-driver/mysql" // The stock driver is what is timed.

	"github.com/troupe-db/troupe/cmd/bench/internal/data"
	"github.com/troupe-db/troupe/cmd/bench/internal/measure"
	"github.com/troupe-db/troupe/remote/client"
	"github.com/troupe-db/troupe/remote/sqldriver"
)

// mostCallers is more than any workload has, so that a pool never closes a connection.
const mostCallers = 128

func openMySQL(address string) (*sql.DB, error) {
	db, err := sql.Open("mysql", "tcp("+address+")/?parseTime=true")
	if err == nil {
		db.SetMaxIdleConns(mostCallers)
	}
	return db, err
}

func openPool(grid *client.Grid) *sql.DB {
	db := sqldriver.OpenDB(grid)
	db.SetMaxIdleConns(mostCallers)
	return db
}

// pooledStatement does what troupeStatement does, through database/sql.
type pooledStatement struct {
	*sql.Stmt
	data data.Set
}

// pooledRound prepares a statement on one of the pools, and times it.
func (t *troupeSystem) pooledRound(ctx context.Context, db *sql.DB, text string, callers int, duration time.Duration) (measure.Sample, error) {
	prepared, err := db.PrepareContext(ctx, text)
	if err != nil {
		return measure.Sample{}, err
	}
	defer prepared.Close()
	statement := pooledStatement{prepared, t.data}
	calls := map[string]measure.Call{customerByKey: statement.customer, allInvoices: statement.stream}
	return measure.Round(ctx, callers, duration, calls[text])
}

func (s pooledStatement) customer(ctx context.Context, caller measure.Caller) error {
	var c data.Customer
	id := caller.IntN(s.data.Size)
	err := s.QueryRowContext(ctx, id).Scan(&c.FirstName, &c.LastName, &c.Country)
	return check(c.LastName == s.data.LastName(id), err)
}

func (s pooledStatement) stream(ctx context.Context, _ measure.Caller) error {
	rows, err := s.QueryContext(ctx)
	if err != nil {
		return err
	}
	defer rows.Close()
	var (
		id, customer, count, sum int
		invoice                  data.Invoice
	)
	for ; rows.Next(); count++ {
		if err := rows.Scan(&id, &customer, &invoice.Date, &invoice.Country, &invoice.Total); err != nil {
			return err
		}
		sum += id
	}
	return check(count == s.data.Invoices() && sum == count*(count-1)/2, rows.Err())
}
