package client

import (
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/remote/client/internal/mapping"
	"github.com/troupe-db/troupe/schema"
)

// ScanOption adjusts a query for a cache's entries. A QueryOption is one too.
type ScanOption interface {
	adjustScan(query *entryQuery) error
}

func (o QueryOption) adjustScan(query *entryQuery) error { //nolint:unparam // ScanOption requires the result
	o(query.request)
	return nil
}

type scanOption func(query *entryQuery) error

func (o scanOption) adjustScan(query *entryQuery) error { return o(query) }

// Condition is an option of both scans and watches.
type Condition struct{ scanOption }

// Where keeps the entries for which a SQL condition holds. It runs in the
// partitions, takes ? parameters, and sees every stored field, tagged or not.
func Where(condition string, args ...any) Condition {
	return Condition{func(query *entryQuery) error {
		if query.Where != "" {
			return schema.Errorf(schema.CodeBadArgument, "a scan takes one Where; join conditions with AND")
		}
		if err := checkText(condition); err != nil {
			return err
		}
		query.Where = condition
		return addArguments(query.request, args)
	}}
}

// Filter keeps the entries for which a function.OfEntry, registered on the nodes, is true. It runs in the partitions.
func Filter(function string, args ...any) ScanOption {
	return scanOption(func(query *entryQuery) (err error) {
		if query.Filter != nil {
			return schema.Errorf(schema.CodeBadArgument, "a scan takes one Filter")
		}
		query.Filter, err = functionCall(function, args...)
		return err
	})
}

// Fields fetches only the key and some fields of each value, by their column's or their Go name. The others are left at their zero.
func Fields(names ...string) ScanOption {
	return scanOption(func(query *entryQuery) error {
		query.narrowed, query.fields = true, append(query.fields, names...)
		return nil
	})
}

// KeysOnly fetches no field of the values.
func KeysOnly() ScanOption { return Fields() }

// Limit stops after some entries, and each partition stops once it has found as many. Zero or less is no limit.
func Limit(entries int) ScanOption {
	return scanOption(func(query *entryQuery) error {
		query.Limit = uint64(max(entries, 0))
		return nil
	})
}

// PlanInto stores the query's plan, as EXPLAIN shows it, before the first entry is read.
func PlanInto(plan *string) ScanOption {
	return scanOption(func(query *entryQuery) error {
		query.plan = plan
		return nil
	})
}

func functionCall(name string, args ...any) (*messages.FunctionCall, error) {
	arguments, err := joinValues(args)
	if err != nil {
		return nil, schema.Within(err, "an argument of %s", name)
	}
	return &messages.FunctionCall{Name: name, Arguments: arguments}, nil
}

func joinValues(values []any) (joined []byte, err error) {
	for _, given := range values {
		value, err := mapping.FromGo(given)
		if err != nil {
			return nil, err
		}
		joined = schema.AppendValue(joined, value)
	}
	return joined, nil
}
