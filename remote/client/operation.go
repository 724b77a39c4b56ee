package client

import (
	"context"
	"reflect"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/remote/client/internal/mapping"
	"github.com/troupe-db/troupe/schema"
)

// operation is the memory that one call on a Cache works in. It is reused, so that a get allocates next to nothing.
type operation[K comparable, V any] struct {
	binding *mapping.Binding
	// key and value are where reflection can take the address of the caller's.
	key     K
	value   V
	row     schema.Row
	packed  []byte
	request messages.KeyRequest
}

func (c *Cache[K, V]) begin() *operation[K, V] {
	op := c.spare.Get().(*operation[K, V])
	op.bind(c.table.binding.Load())
	return op
}

func (c *Cache[K, V]) end(op *operation[K, V]) {
	const mostKept = 64 << 10
	var empty operation[K, V]
	op.key, op.value = empty.key, empty.value
	clear(op.row)
	if cap(op.packed) <= mostKept {
		c.spare.Put(op)
	}
}

func (op *operation[K, V]) bind(binding *mapping.Binding) {
	op.binding, op.row = binding, schema.Sized(op.row, len(binding.Table.Columns))
}

// pack makes op.packed the row of a key and, unless it is nil, a value. It returns the key's partition.
func (op *operation[K, V]) pack(grid *Grid, key K, value *V) (partition int, err error) {
	op.key = key
	op.packed, err = op.binding.AppendKey(op.packed[:0], reflect.ValueOf(&op.key).Elem(), op.row)
	if err == nil && value != nil {
		op.value = *value
		op.packed, err = op.binding.AppendValue(op.packed, reflect.ValueOf(&op.value).Elem(), op.row)
	}
	if err != nil {
		return 0, err
	}
	if op.packed = schema.EndRow(op.packed); len(op.packed) > schema.MaxEntryBytes {
		return 0, schema.ErrEntryTooLarge(len(op.packed))
	}
	return op.binding.Table.Partition(op.row, grid.Partitions()), nil
}

// address makes a request one for rows that were packed for that definition of a table.
func address(request *messages.KeyRequest, table *schema.Table, kind messages.KeyRequest_Operation, partition int, rows []byte) {
	*request = messages.KeyRequest{
		Operation: kind, Partition: uint32(partition), Table: uint32(table.ID), TableVersion: table.Version, Rows: rows,
	}
}

// unpack reads the first of a reply's rows into op.row, by the latest binding, which is at least as new as the reply.
func (op *operation[K, V]) unpack(table *tableHandle, rows []byte) (rest []byte, err error) {
	op.bind(table.binding.Load())
	return op.binding.Table.UnpackOlder(rows, op.row)
}

func (op *operation[K, V]) readValue() (V, error) {
	var zero V
	op.value = zero
	if err := op.binding.ReadValue(op.row, reflect.ValueOf(&op.value).Elem()); err != nil {
		return zero, err
	}
	return op.value, nil
}

// outcome is what an operation on one key found or did.
type outcome[V any] struct {
	value V
	// found says that the reply had a row, or counted one.
	found bool
}

// one runs an operation on one key. value and expected are nil where it takes none.
func (c *Cache[K, V]) one(ctx context.Context, kind messages.KeyRequest_Operation, key K, value, expected *V) (result outcome[V], err error) {
	op := c.begin()
	defer c.end(op)
	var expectedRow []byte
	if expected != nil {
		if _, err := op.pack(c.table.grid, key, expected); err != nil {
			return result, err
		}
		expectedRow, op.packed = op.packed, nil
	}
	partition, err := op.pack(c.table.grid, key, value)
	if err != nil {
		return result, err
	}
	address(&op.request, op.binding.Table, kind, partition, op.packed)
	op.request.Expected = expectedRow
	reply, err := c.writer().runKeys(ctx, c.table, &op.request)
	if err != nil {
		return result, err
	}
	if len(reply.Rows) == 0 {
		return outcome[V]{found: reply.Count > 0 && kind != messages.KeyRequest_GET_AND_PUT}, nil
	}
	if _, err = op.unpack(c.table, reply.Rows); err == nil {
		result.value, err = op.readValue()
	}
	result.found = err == nil
	return result, err
}
