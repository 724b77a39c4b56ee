package main

import (
	"context"
	"database/sql"
	"net"

	_ "github.com/go-sql-driver/mysql" // The stock driver is what is timed.

	"github.com/troupe-db/troupe/cmd/bench/internal/data"
	"github.com/troupe-db/troupe/cmd/bench/internal/measure"
	"github.com/troupe-db/troupe/remote/client"
	"github.com/troupe-db/troupe/remote/sqldriver"
)

// mostCallers is more than any workload has, so that a pool never closes a connection.
const mostCallers = 128

// freeAddress finds a port for a node to serve the MySQL protocol on.
func freeAddress() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return listener.Addr().String(), listener.Close()
}

func openMySQL(address string) (*sql.DB, error) {
	db, err := sql.Open("mysql", "tcp("+address+")/?parseTime=true&interpolateParams=true")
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
	data data.Set
	db   *sql.DB
	sql  string
}

func (s pooledStatement) customer(ctx context.Context, caller measure.Caller) error {
	var c data.Customer
	id := caller.IntN(s.data.Size)
	err := s.db.QueryRowContext(ctx, s.sql, id).Scan(&c.FirstName, &c.LastName, &c.Country)
	return check(c.LastName == s.data.LastName(id), err)
}

func (s pooledStatement) stream(ctx context.Context, _ measure.Caller) error {
	rows, err := s.db.QueryContext(ctx, s.sql)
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
