package sql

import (
	"github.com/troupe-db/troupe/planner/logical"
	"github.com/troupe-db/troupe/planner/sql/internal/bind"
	"github.com/troupe-db/troupe/planner/sql/internal/ddl"
	"github.com/troupe-db/troupe/schema"
)

// Statement is a *Query, *Write, *Explain, *Define, *ChangeUser, *Set, *Use, *Begin, *Commit, *Rollback or *Kill.
type Statement interface{ statement() }

// Query yields rows.
type Query struct {
	Plan *logical.Query
	// Columns describes the result, in the order of the plan's output.
	Columns []Column
	// ForUpdate asks the transaction to guard what the query reads.
	ForUpdate bool
}

// Column describes one column of a result.
type Column = bind.Column

// Write changes the rows of one table. Its plan yields the whole new row, by
// column position, and then the old row's key columns, in the key's order. An
// Insert or Merge has only the first part, and a Delete only the second.
//
// The new row has its defaults and its columns' exact types. A generated column
// that is NULL awaits its value. Constraints are left to whoever applies the row.
type Write struct {
	Kind  WriteKind
	Table *schema.Table
	Plan  *logical.Query
	// Truncate marks TRUNCATE: a Delete of every row that need not count them.
	Truncate bool

	once bool // The plan holds the values of one run.
}

// WriteKind is what a Write does with each row of its plan.
type WriteKind = bind.WriteKind

// The kinds of write.
const (
	Insert = bind.Insert // Adds the row, whose key must be new.
	Merge  = bind.Merge  // Adds the row or replaces the one with its key.
	Update = bind.Update // Replaces the row with the old key, which the new row need not keep.
	Delete = bind.Delete // Removes the row with the old key.
	// Upsert is ON DUPLICATE KEY UPDATE: an Insert where the old key is NULL, else
	// an Update. Meeting one old key twice must fail, or an update would be lost.
	Upsert = bind.Upsert
)

// Explain asks for the plan of a *Query or *Write.
type Explain struct {
	Statement Statement
	// Analyze runs the statement and adds measurements.
	Analyze bool
}

// Define changes the catalog. Its edit is empty when IF EXISTS or IF NOT EXISTS leaves nothing to do.
type Define struct {
	Edit *schema.Edit
	// Fill is nil unless CREATE TABLE ... AS makes a table.
	Fill *Fill
}

// Fill is the query whose rows go into a new table.
type Fill = ddl.Fill

// Set changes a setting of the session. Name is in upper case, and ON and OFF are booleans.
type Set struct {
	Name  string
	Value schema.Value
}

// Use changes the session's current schema.
type Use struct{ Schema string }

// Begin starts a transaction.
type Begin struct{ ReadOnly bool }

// Commit ends the transaction and applies its writes.
type Commit struct{}

// Rollback ends the transaction and discards its writes.
type Rollback struct{}

// Kill cancels a running query. Async does not wait for it to stop.
type Kill struct {
	QueryID string
	Async   bool
}

func (*Query) statement()    {}
func (*Write) statement()    {}
func (*Explain) statement()  {}
func (*Define) statement()   {}
func (*Set) statement()      {}
func (*Use) statement()      {}
func (*Begin) statement()    {}
func (*Commit) statement()   {}
func (*Rollback) statement() {}
func (*Kill) statement()     {}
