package coordinator

import (
	"time"

	"github.com/troupe-db/troupe/planner/sql"
	"github.com/troupe-db/troupe/schema"
)

// runCommand runs a statement that needs no plan.
func (s *statement) runCommand(bound sql.Statement) error {
	if err := permitCommand(s.connection.caller, bound); err != nil {
		return err
	}
	switch command := bound.(type) {
	case *sql.Define:
		if command.Fill != nil {
			return s.createAs(command.Edit, command.Fill)
		}
		return s.define(command.Edit)
	case *sql.ChangeUser:
		return s.changeUser(command)
	case *sql.Kill:
		return s.service.kill(s.ctx, command.QueryID, !command.Async)
	case *sql.Set:
		return s.set(command.Name, command.Value)
	case *sql.Use:
		return s.configure(func(settings *settings) { settings.schema = command.Schema })
	case *sql.Begin:
		return s.session.exclusively(s.ctx, func() error { return s.session.begin(s.service.config.Transactions, command.ReadOnly) })
	case *sql.Commit:
		return s.session.exclusively(s.ctx, func() error { return s.session.commit(s.ctx) })
	case *sql.Rollback:
		return s.session.exclusively(s.ctx, func() error {
			s.session.rollback()
			return nil
		})
	default:
		return schema.Errorf(schema.CodeUnsupported, "a %T cannot be run", bound)
	}
}

func (s *statement) define(edit *schema.Edit) error {
	switch {
	case s.inTransaction:
		return schema.Errorf(schema.CodeTransactionState, "definitions cannot change inside a transaction; end it first")
	case edit.IsEmpty():
		return nil
	default:
		return s.service.config.Definer.Apply(s.ctx, edit)
	}
}

func (s *statement) set(name string, value schema.Value) error {
	switch name {
	case "QUERY_TIMEOUT":
		millis, err := schema.Convert(value, schema.TypeOf(schema.Int))
		if err != nil || millis.IsNull() || millis.Int() < 0 {
			return schema.Errorf(schema.CodeBadArgument, "QUERY_TIMEOUT is a number of milliseconds, or 0 for the node's default")
		}
		return s.configure(func(settings *settings) { settings.timeout = time.Duration(millis.Int()) * time.Millisecond })
	case "PAGE_SIZE":
		rows, err := schema.Convert(value, schema.TypeOf(schema.Int))
		if err != nil || rows.IsNull() || rows.Int() < 1 {
			return schema.Errorf(schema.CodeBadArgument, "PAGE_SIZE is a number of rows, at least 1")
		}
		return s.configure(func(settings *settings) { settings.pageRows = uint32(min(rows.Int(), schema.MaxPageRows)) })
	case "ENFORCE_JOIN_ORDER", "ENFORCEJOINORDER":
		on, err := schema.Convert(value, schema.TypeOf(schema.Boolean))
		if err != nil {
			return schema.Errorf(schema.CodeBadArgument, "%s is ON or OFF", name)
		}
		return s.configure(func(settings *settings) { settings.enforceJoinOrder = on.Bool() })
	case "STREAMING", "LAZY", "COLLOCATED", "DISTRIBUTED_JOINS", "DISTRIBUTEDJOINS":
		return nil // Scripts written for Ignite set these. They could change no result here.
	default:
		return schema.Errorf(schema.CodeUnsupported, "there is no setting %s; there are PAGE_SIZE, QUERY_TIMEOUT and ENFORCE_JOIN_ORDER", name)
	}
}

func (s *statement) configure(edit func(*settings)) error {
	return s.session.exclusively(s.ctx, func() error {
		s.session.change(edit)
		return nil
	})
}
