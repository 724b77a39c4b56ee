package client

import (
	"cmp"
	"context"
	"iter"
	"reflect"
	"slices"
	"strings"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/remote/client/internal/mapping"
	"github.com/troupe-db/troupe/schema"
)

// Scan yields the entries of one snapshot, in no particular order. An error
// is yielded last. Leaving the loop early frees the scan on every node.
// Given criteria, it is a [Cache.Index].
func (c *Cache[K, V]) Scan(ctx context.Context, options ...ScanOption) iter.Seq2[Entry[K, V], error] {
	return c.entries(ctx, messages.TableCommand_SCAN, options)
}

// Transform is a [Cache.Scan] that yields in place of each value what a
// function.OfEntry makes of the entry, in its partition. Pass any ScanOption among the function's arguments.
func Transform[R any, K comparable, V any](ctx context.Context, c *Cache[K, V], function string, args ...any) iter.Seq2[Entry[K, R], error] {
	var arguments []any
	options := []ScanOption{KeysOnly(), scanOption(func(query *entryQuery) (err error) {
		query.Transformer, err = functionCall(function, arguments...)
		return err
	})}
	for _, arg := range args {
		if option, ok := arg.(ScanOption); ok {
			options = append(options, option)
		} else {
			arguments = append(arguments, arg)
		}
	}
	return cursor(ctx, c, messages.TableCommand_SCAN, options, func(row *entryRow, entry *Entry[K, R]) error {
		if err := row.readKey(&entry.Key); err != nil {
			return err
		}
		return mapping.Scan(row.extra[0], &entry.Value)
	})
}

// Collect reads a cursor to its end. It returns all that the cursor yields, or else only its error.
func Collect[T any](cursor iter.Seq2[T, error]) (all []T, err error) {
	for item, err := range cursor {
		if err != nil {
			return nil, err
		}
		all = append(all, item)
	}
	return all, nil
}

func (c *Cache[K, V]) entries(ctx context.Context, action messages.TableCommand_Action, options []ScanOption) iter.Seq2[Entry[K, V], error] {
	return cursor(ctx, c, action, options, readEntry[K, V])
}

func readEntry[K comparable, V any](row *entryRow, entry *Entry[K, V]) error {
	if err := row.readKey(&entry.Key); err != nil {
		return err
	}
	return row.binding.ReadValue(row.columns, reflect.ValueOf(&entry.Value).Elem())
}

// cursor runs any kind of query for a cache's entries, and yields what read makes of each.
func cursor[T any, K comparable, V any](
	ctx context.Context, c *Cache[K, V], action messages.TableCommand_Action, options []ScanOption, read func(*entryRow, *T) error,
) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var item, zero T
		rows, row, err := c.startEntries(ctx, action, options)
		if err != nil {
			yield(zero, err)
			return
		}
		defer rows.Close()
		for err == nil && rows.Next() {
			item = zero
			row.fill(rows.Row())
			if err = read(row, &item); err == nil && !yield(item, nil) {
				return
			}
		}
		if err == nil {
			err = rows.Err()
		}
		if err != nil {
			yield(zero, err)
		}
	}
}

// entryQuery is what the options of a query for entries ask for.
type entryQuery struct {
	*messages.TableCommand
	request *messages.QueryRequest
	// narrowed says that only the key and fields are wanted.
	narrowed bool
	fields   []string
	plan     *string
}

func newEntryQuery(action messages.TableCommand_Action, options []ScanOption) (*entryQuery, error) {
	query := &entryQuery{TableCommand: &messages.TableCommand{Action: action}}
	query.request = &messages.QueryRequest{Command: query.TableCommand}
	for _, option := range options {
		if err := option.adjustScan(query); err != nil {
			return nil, err
		}
	}
	return query, nil
}

func (c *Cache[K, V]) startEntries(ctx context.Context, action messages.TableCommand_Action, options []ScanOption) (*Rows, *entryRow, error) {
	query, err := newEntryQuery(action, options)
	if err != nil {
		return nil, nil, err
	}
	if err := cmp.Or(query.narrow(c.table.binding.Load().Table), c.table.checkWithin(query.request.Within)); err != nil {
		return nil, nil, err
	}
	if err := c.explain(ctx, query); err != nil {
		return nil, nil, err
	}
	rows, binding, err := c.table.command(ctx, c.via, query.request)
	if err != nil {
		return nil, nil, err
	}
	return rows, newEntryRow(binding, query.Columns), nil
}

// narrow names the columns to fetch, unless all are wanted.
func (q *entryQuery) narrow(table *schema.Table) error {
	if !q.narrowed {
		return nil
	}
	for _, id := range table.Key {
		q.Columns = append(q.Columns, uint32(id))
	}
	for _, name := range q.fields {
		column, err := table.FindField(name)
		if err != nil {
			return err
		}
		if !slices.Contains(q.Columns, uint32(column.ID)) {
			q.Columns = append(q.Columns, uint32(column.ID))
		}
	}
	return nil
}

// explain stores a query's plan, if that is wanted.
func (c *Cache[K, V]) explain(ctx context.Context, query *entryQuery) error {
	if query.plan == nil {
		return nil
	}
	query.Explain = true
	rows, _, err := c.table.command(ctx, c.via, query.request)
	if query.Explain = false; err != nil {
		return err
	}
	var plan strings.Builder
	for rows.Next() {
		plan.WriteString(rows.Row()[0].Text() + "\n")
	}
	*query.plan = plan.String()
	return rows.Err()
}

// entryRow is the current row of a query for entries.
type entryRow struct {
	binding *mapping.Binding
	// columns is by position in the table, with NULL where nothing is fetched; positions has those that are, or nil for all.
	columns   schema.Row
	positions []int
	// extra is what the result has after the table's columns.
	extra schema.Row
}

func newEntryRow(binding *mapping.Binding, fetched []uint32) *entryRow {
	row := &entryRow{binding: binding, columns: make(schema.Row, len(binding.Table.Columns))}
	for _, id := range fetched {
		row.positions = append(row.positions, binding.Table.Position(schema.ColumnID(id)))
	}
	return row
}

func (r *entryRow) fill(result schema.Row) {
	if r.positions == nil {
		r.columns, r.extra = result[:len(r.columns)], result[len(r.columns):]
		return
	}
	for i, position := range r.positions {
		r.columns[position] = result[i]
	}
	r.extra = result[len(r.positions):]
}

func (r *entryRow) readKey(key any) error {
	return r.binding.ReadKey(r.columns, reflect.ValueOf(key).Elem())
}

// command starts a request that has a TableCommand, and returns the binding that its rows follow.
func (t *tableHandle) command(ctx context.Context, via runner, request *messages.QueryRequest) (*Rows, *mapping.Binding, error) {
	binding := t.binding.Load()
	for retry := (retrier{}); ; {
		request.Command.Table, request.Command.TableVersion = uint32(binding.Table.ID), binding.Table.Version
		rows, err := via.start(ctx, request)
		if !isStale(err) {
			return rows, binding, err
		}
		if err = retry.wait(ctx, t.grid, err); err != nil {
			return nil, nil, err
		}
		if binding, err = t.refresh(ctx, binding.Table.Version); err != nil {
			return nil, nil, err
		}
	}
}
