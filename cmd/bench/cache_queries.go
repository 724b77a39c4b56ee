package main

import (
	"cmp"
	"context"

	"github.com/troupe-db/troupe/cmd/bench/internal/data"
	"github.com/troupe-db/troupe/cmd/bench/internal/measure"
	"github.com/troupe-db/troupe/remote/client"
)

// customerQuery is a cache query, with the SQL that does the same work.
type customerQuery struct {
	sql    string
	option func(arg string) client.ScanOption
	// field is what a customer has in the field that the query tests.
	field   func(set data.Set, id int) string
	callers int
}

const everyCustomerField = "SELECT id, firstName, lastName, country FROM Customer"

var (
	scanByCountry = customerQuery{
		everyCustomerField + " WHERE country = ?",
		func(country string) client.ScanOption { return client.Where("country = ?", country) },
		data.Set.Country, 1,
	}
	indexByName = customerQuery{
		everyCustomerField + " WHERE lastName = ? ORDER BY lastName",
		func(name string) client.ScanOption { return client.Eq("lastName", name) },
		data.Set.LastName, 16,
	}
)

// compare records the rate of both forms, and what the cache query costs as a multiple of the SQL.
func (q customerQuery) compare(ctx context.Context, s *session, name string) error {
	t := s.system.(*troupeSystem)
	customers, err := client.OpenCache[int32, data.Customer](ctx, t.grid, "Customer", client.MustExist())
	if err != nil {
		return err
	}
	counts := map[string]int{}
	for id := range t.data.Size {
		counts[q.field(t.data, id)]++
	}
	rate := func(read func(ctx context.Context, arg string) (int, error)) (float64, error) {
		sample, err := s.warmed(func() (measure.Sample, error) {
			return measure.Round(context.WithoutCancel(ctx), q.callers, s.roundTime(), func(ctx context.Context, caller measure.Caller) error {
				arg := q.field(t.data, caller.IntN(t.data.Size))
				count, err := read(ctx, arg)
				return check(count == counts[arg], err)
			})
		})
		return sample.Rate(), err
	}
	bySQL, sqlErr := rate(func(ctx context.Context, arg string) (int, error) {
		var id int
		var c data.Customer
		return troupeStatement{t, q.sql}.each(ctx, []any{arg}, func() bool { return q.field(t.data, id) == arg }, &id, &c.FirstName, &c.LastName, &c.Country)
	})
	byCache, cacheErr := rate(func(ctx context.Context, arg string) (count int, _ error) {
		for entry, err := range customers.Scan(ctx, q.option(arg)) { // Given a criterion, it is an index query.
			if err = check(q.field(t.data, int(entry.Key)) == arg, err); err != nil {
				return count, err
			}
			count++
		}
		return count, nil
	})
	if err := cmp.Or(sqlErr, cacheErr); err != nil {
		return err
	}
	return cmp.Or(s.record(name, "ops/s", byCache, 0), s.record(name+"/sql", "ops/s", bySQL, 0), s.record(name+"/cost", "× SQL", bySQL/byCache, 0))
}
