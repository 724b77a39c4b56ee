package function

import (
	"cmp"
	"context"
	"reflect"

	"github.com/troupe-db/troupe/remote/client"
	"github.com/troupe-db/troupe/remote/client/internal/mapping"
	"github.com/troupe-db/troupe/schema"
)

// Partition is what a function sees of the partition that it runs beside.
type Partition[K comparable, V any] struct {
	Number int
	// Keys are those of the caller's that the partition owns; none for client.ExecuteAll.
	Keys []K
	// Cache is the caller's cache in Tx.
	Cache *client.Cache[K, V]
	// Tx is the function's transaction. Its scans and SQL see only this partition's rows, and the
	// replicated tables. Operations by key reach any partition.
	Tx *client.Tx
	// Grid opens other caches, to use with Cache.In(Tx).
	Grid *client.Grid

	results *results
}

// Emit adds a result for the caller, who gets it if the transaction commits.
func (p *Partition[K, V]) Emit(result any) error {
	value, err := mapping.FromGo(result)
	if err != nil {
		return err
	}
	return p.results.add(value)
}

// OnPartition makes a function for client.Execute and client.ExecuteAll. It runs as a serializable
// transaction, which commits if it returns nil. After a conflict it is run again, so it should have
// no effect outside the transaction. A is the type of the caller's argument.
func OnPartition[K comparable, V, A any](name string, body func(ctx context.Context, partition *Partition[K, V], arg A) error) Function {
	shape, err := mapping.Describe(reflect.TypeFor[K](), reflect.TypeFor[V](), name, "")
	if err != nil {
		return Function{name: name, err: err}
	}
	parameter, err := mapping.NewConverter(reflect.TypeFor[A]())
	p := &typedProcedure[K, V, A]{body: body, shape: shape, parameter: parameter}
	return Function{name: name, procedure: p, err: err}
}

// Entry is the entry that a function works on. Only Set and Delete change what is stored.
type Entry[K comparable, V any] struct {
	Key K
	// Value is V's zero unless Exists.
	Value   V
	Exists  bool
	changed bool
}

// Set gives the entry a value.
func (e *Entry[K, V]) Set(value V) { e.Value, e.Exists, e.changed = value, true, true }

// Delete removes the entry.
func (e *Entry[K, V]) Delete() { *e = Entry[K, V]{Key: e.Key, changed: true} }

// OnEntry makes a function for client.Invoke, which reads and changes one entry atomically.
// Through client.Execute it is called for each key. Otherwise it is like [OnPartition].
func OnEntry[K comparable, V, A, R any](name string, body func(ctx context.Context, entry *Entry[K, V], arg A) (R, error)) Function {
	return OnPartition(name, func(ctx context.Context, p *Partition[K, V], arg A) (err error) {
		if len(p.Keys) == 0 {
			return schema.Errorf(schema.CodeBadArgument, "it works on entries, and needs their keys")
		}
		for _, key := range p.Keys {
			entry := &Entry[K, V]{Key: key}
			if entry.Value, entry.Exists, err = p.Cache.Get(ctx, key); err != nil {
				return err
			}
			result, err := body(ctx, entry, arg)
			if err != nil {
				return err
			}
			if err := cmp.Or(entry.store(ctx, p.Cache, key), p.Emit(result)); err != nil {
				return err
			}
		}
		return nil
	})
}

func (e *Entry[K, V]) store(ctx context.Context, cache *client.Cache[K, V], key K) (err error) {
	switch {
	case e.changed && e.Exists:
		err = cache.Put(ctx, key, e.Value)
	case e.changed:
		_, err = cache.Delete(ctx, key)
	}
	return err
}

// procedure is a function that runs as a transaction.
type procedure interface {
	// bind ties the function's types to a table.
	bind(grid *client.Grid, table *schema.Table) (attempt, error)
}

// attempt runs a procedure's body once.
type attempt func(ctx context.Context, tx *client.Tx, in input, out *results) error

// input is a call, still encoded.
type input struct {
	partition      int
	keys, argument []byte
}

type typedProcedure[K comparable, V, A any] struct {
	body      func(context.Context, *Partition[K, V], A) error
	shape     *mapping.Shape
	parameter mapping.Converter
}

func (p *typedProcedure[K, V, A]) bind(grid *client.Grid, table *schema.Table) (attempt, error) {
	binding, err := bindShape(p.shape, table)
	if err != nil {
		return nil, err
	}
	cache := client.Bound[K, V](grid, cmp.Or(table.Cache, table.Name), binding)
	return func(ctx context.Context, tx *client.Tx, in input, out *results) error {
		keys, err := readKeys[K](binding, in.keys)
		if err != nil {
			return err
		}
		arg, err := p.readArgument(in.argument)
		if err != nil {
			return schema.Within(err, "its argument")
		}
		return p.body(ctx, &Partition[K, V]{Number: in.partition, Keys: keys, Cache: cache.In(tx), Tx: tx, Grid: grid, results: out}, arg)
	}, nil
}

func (p *typedProcedure[K, V, A]) readArgument(encoded []byte) (arg A, err error) {
	value, _, err := schema.ReadValue(encoded)
	if err != nil {
		return arg, err
	}
	decoded, err := p.parameter.Decode(value)
	reflect.ValueOf(&arg).Elem().Set(decoded)
	return arg, err
}

func readKeys[K any](binding *mapping.Binding, packed []byte) (keys []K, err error) {
	for len(packed) > 0 {
		row := make(schema.Row, len(binding.Table.Columns))
		if packed, err = binding.Table.Unpack(packed, row, nil); err != nil {
			return nil, err
		}
		var key K
		if err := binding.ReadKey(row, reflect.ValueOf(&key).Elem()); err != nil {
			return nil, err
		}
		keys = append(keys, key)
	}
	return keys, nil
}
