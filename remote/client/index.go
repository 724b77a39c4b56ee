package client

import (
	"context"
	"iter"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// Index yields the entries that meet all the criteria, in the order of an index across the whole cluster.
// The criteria must be on the first fields of the index, which they find unless [UsingIndex] names it.
// With neither, the order is the primary key's. Unlike in SQL, nil is a value, and less than any other.
//
// It takes the options of [Cache.Scan] too.
func (c *Cache[K, V]) Index(ctx context.Context, options ...ScanOption) iter.Seq2[Entry[K, V], error] {
	return c.entries(ctx, messages.TableCommand_INDEX, options)
}

// UsingIndex names the index to read.
func UsingIndex(name string) ScanOption {
	return scanOption(func(query *entryQuery) error {
		query.Index = name
		return query.readIndex()
	})
}

// Eq is the criterion that a field equals a value.
func Eq(field string, value any) ScanOption { return criterion(field, messages.Criterion_IN, value) }

// Lt is the criterion that a field is less than a value.
func Lt(field string, value any) ScanOption { return criterion(field, messages.Criterion_LESS, value) }

// Lte is the criterion that a field is at most a value.
func Lte(field string, value any) ScanOption {
	return criterion(field, messages.Criterion_AT_MOST, value)
}

// Gt is the criterion that a field is greater than a value.
func Gt(field string, value any) ScanOption {
	return criterion(field, messages.Criterion_GREATER, value)
}

// Gte is the criterion that a field is at least a value.
func Gte(field string, value any) ScanOption {
	return criterion(field, messages.Criterion_AT_LEAST, value)
}

// Between is the criterion that a field is at least low and at most high.
func Between(field string, low, high any) ScanOption {
	return scanOption(func(query *entryQuery) error {
		if err := Gte(field, low).adjustScan(query); err != nil {
			return err
		}
		return Lte(field, high).adjustScan(query)
	})
}

// In is the criterion that a field equals one of some values.
func In[T any](field string, values ...T) ScanOption {
	boxed := make([]any, len(values))
	for i, value := range values {
		boxed[i] = value
	}
	return criterion(field, messages.Criterion_IN, boxed...)
}

func criterion(field string, comparison messages.Criterion_Comparison, values ...any) ScanOption {
	return scanOption(func(query *entryQuery) error {
		joined, err := joinValues(values)
		if err != nil {
			return schema.Within(err, "the criterion on %s", field)
		}
		query.Criteria = append(query.Criteria, &messages.Criterion{Column: field, Comparison: comparison, Values: joined})
		return query.readIndex()
	})
}

// readIndex makes a scan an index query.
func (q *entryQuery) readIndex() error {
	if q.Action != messages.TableCommand_SCAN && q.Action != messages.TableCommand_INDEX {
		return schema.Errorf(schema.CodeBadArgument, "this kind of query takes no criteria and no index; use Where")
	}
	q.Action = messages.TableCommand_INDEX
	return nil
}
