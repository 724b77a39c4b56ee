package mysql

import (
	wire "github.com/go-mysql-org/go-mysql/mysql"

	"github.com/troupe-db/troupe/schema"
)

// Transactions begin and end when MySQL's would, since drivers count on that. The
// connection's status flags are the one record of autocommit and of an open transaction.

// enterTransaction makes ready for a statement that is about to run.
func (c *connection) enterTransaction(role role) error {
	switch {
	case role != reads && c.variables.isOn(readOnlyVariable):
		return schema.Errorf(schema.CodeTransactionState, "the connection is read-only")
	case role == defines:
		return c.commit()
	case c.wire.IsAutoCommit() || c.wire.IsInTransaction():
		return nil
	default:
		return c.begin("BEGIN")
	}
}

// begin commits the open transaction, if there is one, and starts another.
func (c *connection) begin(text string) error {
	err := c.session.exec(text)
	if c.wire.IsInTransaction() && schema.CodeOf(err) == schema.CodeTransactionState {
		if err = c.commit(); err == nil {
			err = c.session.exec(text)
		}
	}
	if err == nil {
		c.wire.SetInTransaction()
	}
	return err
}

func (c *connection) commit() error {
	if !c.wire.IsInTransaction() {
		return nil
	}
	return c.end("COMMIT")
}

// end runs a COMMIT or a ROLLBACK. One that could be read ends the transaction, whatever its outcome.
func (c *connection) end(text string) error {
	err := c.session.exec(text)
	if code := schema.CodeOf(err); code == schema.CodeSyntax || code == schema.CodeUnsupported {
		return err
	}
	return c.abandon(err)
}

// leaveIfDoomed rolls back after a failure that has cost the transaction, and that a new one may not meet.
func (c *connection) leaveIfDoomed(err error) error {
	if c.wire.IsInTransaction() && schema.CodeOf(err).Retryable() {
		return c.abandon(err)
	}
	return err
}

// abandon sees to it that no transaction is open. It reports a failure worth retrying as a deadlock,
// which is what makes MySQL's clients start again.
func (c *connection) abandon(cause error) error {
	c.wire.ClearInTransaction()
	if cause == nil {
		return nil
	}
	if err := c.session.exec("ROLLBACK"); err != nil {
		_ = c.socket.Close() // Nothing else is sure to end it.
	}
	if schema.CodeOf(cause).Retryable() {
		return wire.NewError(wire.ER_LOCK_DEADLOCK, cause.Error())
	}
	return cause
}

func (c *connection) setAutocommit(on bool) error {
	if !on {
		c.wire.UnsetStatus(wire.SERVER_STATUS_AUTOCOMMIT)
	} else if !c.wire.IsAutoCommit() {
		if err := c.commit(); err != nil {
			return err
		}
		c.wire.SetStatus(wire.SERVER_STATUS_AUTOCOMMIT)
	}
	return nil
}
