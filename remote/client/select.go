package client

import (
	"context"
	"reflect"

	"github.com/troupe-db/troupe/remote/client/internal/mapping"
)

// Querier is anything that runs SQL: a Grid, a Cache, a Session or a transaction.
type Querier interface {
	Query(ctx context.Context, text string, args ...any) (*Rows, error)
}

// Select runs a query and returns all its rows. A struct T takes each column in the
// field with that tag or name, ignoring case and underscores; any other T takes a lone column.
func Select[T any](ctx context.Context, from Querier, text string, args ...any) ([]T, error) {
	rows, err := from.Query(ctx, text, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	reader, err := mapping.NewRowReader(reflect.TypeFor[T](), rows.names())
	if err != nil {
		return nil, err
	}
	var all []T
	for batch := rows.NextBatch(); batch != nil; batch = rows.NextBatch() {
		all = append(all, make([]T, batch.Len)...)
		added := reflect.ValueOf(all[len(all)-batch.Len:])
		for i := range batch.Len {
			if err := reader.Read(batch, i, added.Index(i)); err != nil {
				return nil, err
			}
		}
	}
	if rows.err != nil {
		return nil, rows.err
	}
	return all, nil
}
