package client

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/remote/client/internal/mapping"
)

// Undefined is OQL's UNDEFINED, which is what a missing attribute gives an any. A pointer gets nil, as it does for NULL.
type Undefined = mapping.Undefined

// OQL runs a query in Geode's Object Query Language, and returns its rows, which must be closed.
// There is an argument for each of $1, $2 and so on: any value, a slice as a collection, or a Cache as a region.
func (g *Grid) OQL(ctx context.Context, text string, args ...any) (*Rows, error) {
	return statements{g, g.schema}.OQL(ctx, text, args...)
}

// OQL is as [Grid.OQL].
func (s statements) OQL(ctx context.Context, text string, args ...any) (*Rows, error) {
	args = slices.Clone(args)
	for i, arg := range args {
		if cache, ok := arg.(interface{ region() string }); ok {
			args[i] = cache.region()
		}
	}
	rows, err := s.run(ctx, &messages.QueryRequest{Text: text, Schema: s.schema, Oql: true}, args)
	if err == nil {
		rows.ofObjects = true
	}
	return rows, err
}

func (c *Cache[K, V]) region() string { return "/" + c.Name() }

// OQLQuerier is anything that runs OQL: a Grid, a Session or a transaction.
type OQLQuerier interface {
	OQL(ctx context.Context, text string, args ...any) (*Rows, error)
}

// SelectOQL runs a query in OQL and returns all its results. A struct T takes the attributes or
// projections that it has fields for. Any other T takes a lone projection, or else all as one object.
func SelectOQL[T any](ctx context.Context, from OQLQuerier, text string, args ...any) ([]T, error) {
	rows, err := from.OQL(ctx, text, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	read, err := mapping.NewObjectReader(reflect.TypeFor[T](), rows.names())
	if err != nil {
		return nil, err
	}
	var all []T
	for rows.Next() {
		var result T
		if err := read(rows.Row(), reflect.ValueOf(&result).Elem()); err != nil {
			return nil, err
		}
		all = append(all, result)
	}
	if rows.err != nil {
		return nil, rows.err
	}
	return all, nil
}

// Trace is what a query with <trace> did.
type Trace struct {
	Elapsed time.Duration
	Rows    uint64
	// Indexes has the number of entries found in each index that was used.
	Indexes map[string]uint64
}

// Trace is nil until the last row has come, and for a query that is not traced.
func (r *Rows) Trace() *Trace {
	if r.trace == nil {
		return nil
	}
	return &Trace{Elapsed: time.Duration(r.trace.Nanoseconds), Rows: r.trace.Rows, Indexes: r.trace.Indexes}
}

func (t *Trace) String() string {
	text := fmt.Sprintf("time: %v; rows: %d; indexes used: %d", t.Elapsed.Round(time.Microsecond), t.Rows, len(t.Indexes))
	for _, name := range slices.Sorted(maps.Keys(t.Indexes)) {
		text += fmt.Sprintf("; %s found %d", name, t.Indexes[name])
	}
	return text
}
