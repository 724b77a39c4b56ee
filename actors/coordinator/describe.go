package coordinator

import (
	"google.golang.org/protobuf/proto"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/planner/logical"
	"github.com/troupe-db/troupe/planner/sql"
	"github.com/troupe-db/troupe/schema"
)

// describeText binds the statement, and answers with the types of its columns and parameters.
func (s *statement) describeText(catalog *schema.Catalog) error {
	leave, err := s.admitText(s.source)
	if err != nil {
		return err
	}
	defer leave()
	_, bound, err := s.bind(s.source, catalog)
	if err != nil {
		return err
	}
	heading := &messages.Heading{}
	var named []schema.TableID
	switch bound := bound.(type) {
	case *sql.Query:
		heading.Columns, heading.Parameters = resultColumns(bound.Columns), parameterTypes(bound.Plan, len(s.arguments))
		named = bound.Plan.Uses
	case *sql.Write:
		heading.Parameters = parameterTypes(bound.Plan, len(s.arguments))
		named = append(bound.Plan.Uses, bound.Table.ID)
	}
	if err := s.connection.caller.RequireAll(catalog.AppendGrants(nil, schema.ReadRight, named...)); err != nil {
		return err
	}
	encoded, err := proto.Marshal(heading)
	s.pages.restart(encoded)
	return err
}

// parameterTypes finds the conversions that binding has put around the first so many parameters.
func parameterTypes(query *logical.Query, count int) []*messages.Type {
	types := make([]*messages.Type, count)
	for i := range types {
		types[i] = &messages.Type{}
	}
	query.WalkExpressions(func(e expr.Expr) {
		if call, ok := e.(*expr.Call); ok && (call.Op == expr.OpCast || call.Op == expr.OpAssign) {
			if parameter, ok := call.Args[0].(*expr.Parameter); ok && parameter.Index < count {
				types[parameter.Index] = messages.FromType(call.Typ)
			}
		}
	})
	return types
}
