package client

import (
	"cmp"
	"context"
	"iter"
	"reflect"
	"sync"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/remote/client/internal/mapping"
	"github.com/troupe-db/troupe/schema"
)

// parallelCalls is how many partitions one Execute keeps at work.
const parallelCalls = 64

// Invoke runs a function.OnEntry atomically, on the node that has a key, and returns its result.
// If the error is ErrOutcomeUnknown its change may have been applied; after any other, it has not.
func Invoke[R any, K comparable, V any](ctx context.Context, c *Cache[K, V], key K, function string, arg any) (result R, err error) {
	keys, err := c.packByPartition([]K{key})
	for partition, packed := range keys {
		err = callIn(ctx, c, partition, packed, function, arg, func(emitted R) { result = emitted })
	}
	return result, err
}

// Execute runs a function once in each partition that owns some of the keys, all at once, and yields their results.
//
// Each partition's run is a transaction of its own, whose results come in order once it has committed. One that
// fails yields its error, and the others go on. Leaving the loop cancels those that have yet to commit.
func Execute[R any, K comparable, V any](ctx context.Context, c *Cache[K, V], keys []K, function string, arg any) iter.Seq2[R, error] {
	return func(yield func(R, error) bool) {
		if byPartition, err := c.packByPartition(keys); err != nil {
			yield(*new(R), err)
		} else {
			callAll(ctx, c, byPartition, function, arg, yield)
		}
	}
}

// ExecuteAll is [Execute] of a function.OnPartition in every partition of the cache, with no keys.
func ExecuteAll[R any, K comparable, V any](ctx context.Context, c *Cache[K, V], function string, arg any) iter.Seq2[R, error] {
	noKeys := map[int][]byte{}
	if count := c.table.grid.Partitions(); c.table.binding.Load().Table.Replicated {
		noKeys[count] = nil
	} else {
		for partition := range count {
			noKeys[partition] = nil
		}
	}
	return func(yield func(R, error) bool) { callAll(ctx, c, noKeys, function, arg, yield) }
}

// packByPartition packs each distinct key.
func (c *Cache[K, V]) packByPartition(keys []K) (map[int][]byte, error) {
	binding := c.table.binding.Load()
	packed, seen, row := map[int][]byte{}, map[string]bool{}, make(schema.Row, len(binding.Table.Columns))
	for _, key := range keys {
		one, err := binding.AppendKey(nil, reflect.ValueOf(&key).Elem(), row)
		if err != nil {
			return nil, err
		}
		if partition := binding.Table.Partition(row, c.table.grid.Partitions()); !seen[string(one)] {
			seen[string(one)], packed[partition] = true, schema.EndRow(append(packed[partition], one...))
		}
	}
	return packed, nil
}

func callAll[R any, K comparable, V any](
	ctx context.Context, c *Cache[K, V], keys map[int][]byte, function string, arg any, yield func(R, error) bool,
) {
	type outcome struct {
		result R
		err    error
	}
	outcomes, turns := make(chan outcome, parallelCalls), make(chan struct{}, parallelCalls)
	ctx, cancel := context.WithCancel(ctx)
	defer func() {
		cancel()
		for range outcomes { // No call outlives the loop.
		}
	}()
	go func() {
		var calls sync.WaitGroup
		for partition, packed := range keys {
			turns <- struct{}{}
			calls.Go(func() {
				if err := callIn(ctx, c, partition, packed, function, arg, func(result R) { outcomes <- outcome{result: result} }); err != nil {
					outcomes <- outcome{err: schema.Within(err, "partition %d", partition)}
				}
				<-turns
			})
		}
		calls.Wait()
		close(outcomes)
	}()
	for o := range outcomes {
		if !yield(o.result, o.err) {
			return
		}
	}
}

// callIn runs a function in one partition.
func callIn[R any, K comparable, V any](ctx context.Context, c *Cache[K, V], partition int, keys []byte, function string, arg any, emit func(R)) error {
	call, err := functionCall(function, arg)
	if err != nil {
		return err
	}
	request := &messages.QueryRequest{Command: &messages.TableCommand{Action: messages.TableCommand_CALL, Procedure: call, Keys: keys}}
	InPartition(partition)(request)
	rows, _, err := c.table.command(ctx, c.via, request)
	if err != nil {
		return err
	}
	defer rows.Close()
	for err == nil && rows.Next() {
		var result R
		if err = mapping.Scan(rows.Row()[0].Unwrap(), &result); err == nil {
			emit(result)
		}
	}
	if err = cmp.Or(err, rows.Err()); err != nil {
		return schema.Errorf(ErrOutcomeUnknown, "function %s has committed, but not all its results could be read: %v", function, err)
	}
	return nil
}
