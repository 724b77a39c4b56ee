package sqldriver

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"sync"

	"github.com/troupe-db/troupe/remote/client"
)

func init() { sql.Register("troupe", Driver{}) }

// Driver takes the addresses that client.Connect takes.
type Driver struct{}

// OpenConnector is what sql.Open calls.
func (Driver) OpenConnector(address string) (driver.Connector, error) {
	return &connector{address: address}, nil
}

// Open returns a connection with a client of its own.
func (Driver) Open(address string) (driver.Conn, error) {
	grid, err := client.Connect(context.Background(), address)
	if err != nil {
		return nil, err
	}
	return &conn{grid: grid, ownsGrid: true}, nil
}

// OpenDB returns a sql.DB over a client, which stays the caller's to close.
func OpenDB(grid *client.Grid) *sql.DB { return sql.OpenDB(&connector{grid: grid, borrowed: true}) }

type connector struct {
	address  string
	borrowed bool
	mutex    sync.Mutex
	grid     *client.Grid
}

func (c *connector) Connect(ctx context.Context) (_ driver.Conn, err error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.grid == nil {
		if c.grid, err = client.Connect(ctx, c.address); err != nil {
			return nil, err
		}
	}
	return &conn{grid: c.grid}, nil
}

func (*connector) Driver() driver.Driver { return Driver{} }

// Close is called when the sql.DB closes.
func (c *connector) Close() error {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.grid == nil || c.borrowed {
		return nil
	}
	return c.grid.Close()
}
