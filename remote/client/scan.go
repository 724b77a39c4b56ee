package client

import (
	"context"
	"iter"
	"reflect"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/remote/client/internal/mapping"
	"github.com/troupe-db/troupe/schema"
)

// ScanOption adjusts Scan. A QueryOption is one too.
type ScanOption interface {
	adjustScan(request *messages.QueryRequest) error
}

func (o QueryOption) adjustScan(request *messages.QueryRequest) error {
	o(request)
	return nil
}

type where struct {
	condition string
	args      []any
}

// Where keeps the entries for which a SQL condition holds. It runs in the
// partitions, takes ? parameters, and sees every stored field, tagged or not.
func Where(condition string, args ...any) ScanOption { return where{condition, args} }

func (w where) adjustScan(request *messages.QueryRequest) error {
	if request.Command.Where != "" {
		return schema.Errorf(schema.CodeBadArgument, "a scan takes one Where; join conditions with AND")
	}
	request.Command.Where = w.condition
	return addArguments(request, w.args)
}

// Scan yields the entries of one snapshot, in no particular order. An error
// is yielded last. Leaving the loop early frees the scan on every node.
func (c *Cache[K, V]) Scan(ctx context.Context, options ...ScanOption) iter.Seq2[Entry[K, V], error] {
	return func(yield func(Entry[K, V], error) bool) {
		request := &messages.QueryRequest{Command: &messages.TableCommand{Action: messages.TableCommand_SCAN}}
		for _, option := range options {
			if err := option.adjustScan(request); err != nil {
				yield(Entry[K, V]{}, err)
				return
			}
		}
		if err := c.yieldEntries(ctx, request, yield); err != nil {
			yield(Entry[K, V]{}, err)
		}
	}
}

func (c *Cache[K, V]) yieldEntries(ctx context.Context, request *messages.QueryRequest, yield func(Entry[K, V], error) bool) error {
	rows, binding, err := c.command(ctx, request)
	if err != nil {
		return err
	}
	defer rows.Close()
	if len(rows.Columns()) != len(binding.Table.Columns) {
		return schema.Errorf(schema.CodeSchemaChanged, "cache %s was altered while the scan began", c.table.name)
	}
	var entry Entry[K, V]
	key, value := reflect.ValueOf(&entry.Key).Elem(), reflect.ValueOf(&entry.Value).Elem()
	for rows.Next() {
		row := rows.Row()
		entry = Entry[K, V]{}
		if err := binding.ReadKey(row, key); err != nil {
			return err
		}
		if err := binding.ReadValue(row, value); err != nil {
			return err
		}
		if !yield(entry, nil) {
			return nil
		}
	}
	return rows.Err()
}

// command starts a request that has a TableCommand, and returns the binding that its rows follow.
func (c *Cache[K, V]) command(ctx context.Context, request *messages.QueryRequest) (*Rows, *mapping.Binding, error) {
	binding := c.table.binding.Load()
	for retry := (retrier{}); ; {
		request.Command.Table, request.Command.TableVersion = uint32(binding.Table.ID), binding.Table.Version
		rows, err := c.via.start(ctx, request)
		if !isStale(err) {
			return rows, binding, err
		}
		if err = retry.wait(ctx, c.table.grid, err); err != nil {
			return nil, nil, err
		}
		if binding, err = c.table.refresh(ctx, binding.Table.Version); err != nil {
			return nil, nil, err
		}
	}
}
