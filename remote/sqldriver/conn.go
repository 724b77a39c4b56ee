package sqldriver

import (
	"context"
	"database/sql/driver"
	"regexp"

	"github.com/troupe-db/troupe/remote/client"
	"github.com/troupe-db/troupe/schema"
)

// changesSession matches the statements whose effect must outlast them.
var changesSession = regexp.MustCompile(`(?is)^(?:\s|--[^\n]*\n|/\*.*?\*/)*(?:USE|SET|BEGIN|START)\b`)

type conn struct {
	grid     *client.Grid
	ownsGrid bool
	tx       *client.Tx
	// session is opened by the first statement that needs one, and lasts until the pool takes the connection back.
	session *client.Session
}

// runnerFor picks whichever of the transaction, the session and the grid a statement goes to.
func (c *conn) runnerFor(ctx context.Context, text string) (_ client.Querier, err error) {
	if c.tx != nil {
		return c.tx, nil
	}
	if c.session == nil && changesSession.MatchString(text) {
		if c.session, err = c.grid.Session(ctx); err != nil {
			return nil, err
		}
	}
	if c.session != nil {
		return c.session, nil
	}
	return c.grid, nil
}

func (c *conn) query(ctx context.Context, text string, args []driver.NamedValue) (*client.Rows, error) {
	via, err := c.runnerFor(ctx, text)
	if err != nil {
		return nil, err
	}
	return via.Query(ctx, text, positional(args)...)
}

func (c *conn) QueryContext(ctx context.Context, text string, args []driver.NamedValue) (driver.Rows, error) {
	answer, err := c.query(ctx, text, args)
	if err != nil {
		return nil, err
	}
	return &rows{Rows: answer, columns: answer.Columns()}, nil
}

func (c *conn) ExecContext(ctx context.Context, text string, args []driver.NamedValue) (driver.Result, error) {
	answer, err := c.query(ctx, text, args)
	if err != nil {
		return nil, err
	}
	for answer.NextBatch() != nil {
	}
	return result{answer.RowsAffected(), answer.FirstGeneratedID()}, answer.Err()
}

type result struct{ affected, firstID int64 }

func (r result) RowsAffected() (int64, error) { return r.affected, nil }

// LastInsertId is, as in MySQL, the id of the first row that the statement inserted.
func (r result) LastInsertId() (int64, error) { return r.firstID, nil }

// CheckNamedValue lets every Go type through as it is, since the client knows more of them than database/sql does.
func (*conn) CheckNamedValue(arg *driver.NamedValue) error {
	if arg.Name != "" {
		return schema.Errorf(schema.CodeUnsupported, "named parameters such as %s are not supported; use ? or $1", arg.Name)
	}
	return nil
}

func positional(args []driver.NamedValue) []any {
	values := make([]any, len(args))
	for i, arg := range args {
		values[i] = arg.Value
	}
	return values
}

// BeginTx is serializable whatever level is asked for, which satisfies them all.
func (c *conn) BeginTx(ctx context.Context, options driver.TxOptions) (_ driver.Tx, err error) {
	if c.session != nil {
		begin := map[bool]string{false: "BEGIN", true: "START TRANSACTION READ ONLY"}[options.ReadOnly]
		_, err = c.session.Exec(ctx, begin)
		return sessionTx{ctx, c.session}, err
	}
	if options.ReadOnly {
		c.tx, err = c.grid.Begin(ctx, client.ReadOnly())
	} else {
		c.tx, err = c.grid.Begin(ctx)
	}
	return gridTx{ctx, c}, err
}

func (c *conn) Begin() (driver.Tx, error) { return c.BeginTx(context.Background(), driver.TxOptions{}) }

func (c *conn) Prepare(text string) (driver.Stmt, error) { return statement{c, text}, nil }

func (c *conn) Ping(ctx context.Context) error {
	_, err := c.grid.Exec(ctx, "SELECT 1")
	return err
}

// IsValid is called as the pool takes the connection back.
func (c *conn) IsValid() bool {
	c.endSession()
	return true
}

func (c *conn) endSession() {
	if c.session != nil {
		_ = c.session.Close()
		c.session = nil
	}
}

func (c *conn) Close() error {
	c.endSession()
	if c.tx != nil {
		_ = c.tx.Rollback(context.Background())
	}
	if c.ownsGrid {
		return c.grid.Close()
	}
	return nil
}

type gridTx struct {
	ctx  context.Context
	conn *conn
}

func (t gridTx) Commit() error   { return t.take().Commit(t.ctx) }
func (t gridTx) Rollback() error { return t.take().Rollback(t.ctx) }

func (t gridTx) take() (tx *client.Tx) {
	tx, t.conn.tx = t.conn.tx, nil
	return tx
}

// sessionTx keeps the schema and settings that its connection was given.
type sessionTx struct {
	ctx     context.Context
	session *client.Session
}

func (t sessionTx) Commit() error {
	_, err := t.session.Exec(t.ctx, "COMMIT")
	return err
}

func (t sessionTx) Rollback() error {
	_, err := t.session.Exec(context.WithoutCancel(t.ctx), "ROLLBACK")
	return err
}

// statement is only its text: nodes cache plans by text, so there is nothing to prepare.
type statement struct {
	conn *conn
	text string
}

func (s statement) QueryContext(ctx context.Context, args []driver.NamedValue) (driver.Rows, error) {
	return s.conn.QueryContext(ctx, s.text, args)
}

func (s statement) ExecContext(ctx context.Context, args []driver.NamedValue) (driver.Result, error) {
	return s.conn.ExecContext(ctx, s.text, args)
}

func (statement) NumInput() int { return -1 }
func (statement) Close() error  { return nil }

// The interface demands these two, and database/sql never calls them once it has those with a context.
func (statement) Query([]driver.Value) (driver.Rows, error)  { return nil, driver.ErrSkip }
func (statement) Exec([]driver.Value) (driver.Result, error) { return nil, driver.ErrSkip }
