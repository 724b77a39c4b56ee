package coordinator

import (
	"context"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/planner/sql"
	"github.com/troupe-db/troupe/schema"
)

// Procedures runs the user's functions that read and write, for one client.
type Procedures interface {
	// Run runs a CALL as one transaction. Each attempt at it first calls begin, for somewhere to put its results.
	Run(ctx context.Context, request *messages.QueryRequest, table *schema.Table, begin func() (emit func(schema.Value) error)) error
}

// runProcedure holds a function's results back until it has committed, since until then it may be run again.
func (s *statement) runProcedure(table *schema.Table) error {
	if s.inTransaction {
		return schema.Errorf(schema.CodeTransactionState, "a function is a transaction of its own, and cannot run inside another")
	}
	results := s.service.config.Fragments.NewBuffer()
	defer results.Free()
	document := schema.TypeOf(schema.JSON)
	batch := schema.NewBatch([]schema.Type{document})
	err := s.connection.procedures.Run(s.ctx, s.request, table, func() func(schema.Value) error {
		results.Close()
		return func(result schema.Value) error {
			if result.MemorySize() > schema.MaxEntryBytes {
				return schema.Errorf(schema.CodeLimit, "a result may take at most %d MiB", schema.MaxEntryBytes>>20)
			}
			batch.Reset()
			batch.AppendRow(schema.Row{schema.Document(result)})
			return results.Append(batch)
		}
	})
	if err != nil {
		return schema.Within(err, "node %s", s.service.address())
	}
	s.pages.restart(headingOf(sql.Column{Name: "RESULT", Type: document}))
	return s.sendBuffered(results)
}
