package main

import (
	"cmp"
	"context"
	"strconv"
	"time"

	"github.com/shopspring/decimal"

	"github.com/troupe-db/troupe/cmd/bench/internal/data"
	"github.com/troupe-db/troupe/cmd/bench/internal/measure"
	"github.com/troupe-db/troupe/remote/client"
)

// Operations.java does and checks the same for Ignite.

func (t *troupeSystem) round(ctx context.Context, op operation, callers int, duration time.Duration) (measure.Sample, error) {
	// As for Redis, the context cannot end. An interrupt still ends the round, by killing the servers.
	ctx = context.WithoutCancel(ctx)
	if db := t.pools[op.name]; db != nil {
		return t.pooledRound(ctx, db, op.sql, callers, duration)
	}
	statement := troupeStatement{t, op.sql}
	call, ok := map[string]measure.Call{
		"load-values": t.loadValues, "load-profiles": t.loadProfiles, "load-accounts": t.loadAccounts, "load-notes": t.loadNotes,
		"load-store": t.loadStore, "load-scattered": t.loadScattered, "load-documents": t.loadDocuments,
		"get": t.get, "put": t.put, "get-profile": t.getProfile, "put-profile": t.putProfile,
		"transfer": t.transferAmong(t.data.Accounts()), "transfer-hot": t.transferAmong(data.HotAccounts), "audit": t.audit,
		"customer": statement.customer, "invoices": statement.invoices, "namesakes": statement.namesakes,
		"insert": statement.insert, "update": statement.update, "stream": statement.stream,
	}[op.name]
	if !ok {
		return measure.Sample{}, errNoOperation(op)
	}
	return measure.Round(ctx, callers, duration, call)
}

// fill opens a cache and loads it with the entries numbered below count.
func fill[K comparable, V any](
	ctx context.Context, grid *client.Grid, name string, count int, entry func(id int) (K, V),
) (*client.Cache[K, V], error) {
	cache, err := client.OpenCache[K, V](ctx, grid, name)
	if err != nil {
		return nil, err
	}
	loader := cache.Load(ctx)
	for id := 0; id < count && err == nil; id++ {
		err = loader.Add(entry(id))
	}
	return cache, cmp.Or(err, loader.Close())
}

func (t *troupeSystem) loadValues(ctx context.Context, _ measure.Caller) (err error) {
	t.values, err = fill(ctx, t.grid, "values", t.data.Size, func(key int) (int64, []byte) { return int64(key), t.data.Value(key) })
	return err
}

func (t *troupeSystem) loadProfiles(ctx context.Context, _ measure.Caller) (err error) {
	t.profiles, err = fill(ctx, t.grid, "profiles", t.data.Size, func(key int) (int64, data.Profile) {
		return int64(key), t.data.Profile(key)
	})
	return err
}

func (t *troupeSystem) loadAccounts(ctx context.Context, _ measure.Caller) (err error) {
	t.accounts, err = fill(ctx, t.grid, "accounts", t.data.Accounts(), func(id int) (int64, int64) {
		return int64(id), data.OpeningBalance
	})
	return err
}

func (t *troupeSystem) loadCustomers(ctx context.Context) error {
	_, err := fill(ctx, t.grid, "Customer", t.data.Size, func(id int) (int32, data.Customer) { return int32(id), t.data.Customer(id) })
	return err
}

func (t *troupeSystem) loadStore(ctx context.Context, _ measure.Caller) error {
	type key struct {
		ID       int32 `troupe:"id"`
		Customer int32 `troupe:"customerId,affinity"`
	}
	_, err := fill(ctx, t.grid, "Invoice", t.data.Invoices(), func(id int) (key, data.Invoice) {
		return key{int32(id), int32(t.data.Payer(id))}, t.data.Invoice(id)
	})
	return cmp.Or(err, t.loadCustomers(ctx))
}

func (t *troupeSystem) loadScattered(ctx context.Context, _ measure.Caller) error {
	type invoice struct {
		data.Invoice
		Customer int32 `troupe:"customerId"`
	}
	_, err := fill(ctx, t.grid, "Invoice", t.data.Invoices(), func(id int) (int32, invoice) {
		return int32(id), invoice{t.data.Invoice(id), int32(t.data.Payer(id))}
	})
	return cmp.Or(err, t.loadCustomers(ctx))
}

func (t *troupeSystem) get(ctx context.Context, caller measure.Caller) error {
	key := caller.IntN(t.data.Size)
	value, _, err := t.values.Get(ctx, int64(key))
	return check(t.data.IsValue(key, value), err)
}

func (t *troupeSystem) put(ctx context.Context, caller measure.Caller) error {
	key := caller.IntN(t.data.Size)
	return t.values.Put(ctx, int64(key), t.data.Value(key))
}

func (t *troupeSystem) getProfile(ctx context.Context, caller measure.Caller) error {
	key := caller.IntN(t.data.Size)
	profile, _, err := t.profiles.Get(ctx, int64(key))
	return check(profile.Serial == t.data.Serial(key), err)
}

func (t *troupeSystem) putProfile(ctx context.Context, caller measure.Caller) error {
	key := caller.IntN(t.data.Size)
	return t.profiles.Put(ctx, int64(key), t.data.Profile(key))
}

func (t *troupeSystem) transferAmong(count int) measure.Call {
	return func(ctx context.Context, caller measure.Caller) error {
		from := int64(caller.IntN(count))
		to := (from + 1 + int64(caller.IntN(count-1))) % int64(count)
		return t.grid.Transact(ctx, func(tx *client.Tx) error {
			accounts := t.accounts.In(tx)
			payer, _, payerErr := accounts.Get(ctx, from)
			payee, _, payeeErr := accounts.Get(ctx, to)
			if err := cmp.Or(payerErr, payeeErr); err != nil {
				return err
			}
			return cmp.Or(accounts.Put(ctx, from, payer-1), accounts.Put(ctx, to, payee+1))
		})
	}
}

func (t *troupeSystem) audit(ctx context.Context, _ measure.Caller) error {
	var total int64
	for account, err := range t.accounts.Scan(ctx) {
		if err != nil {
			return err
		}
		total += account.Value
	}
	return check(total == int64(t.data.Accounts())*data.OpeningBalance, nil)
}

// troupeStatement is the operations that run some SQL. Each turns every column into a Go value, as a program would.
type troupeStatement struct {
	*troupeSystem
	sql string
}

// each scans every row into targets, fails unless they are then right, and counts the rows.
func (s troupeStatement) each(ctx context.Context, args []any, right func() bool, targets ...any) (count int, err error) {
	rows, err := s.grid.Query(ctx, s.sql, args...)
	if err != nil {
		return 0, err
	}
	defer rows.Close()
	for ; rows.Next(); count++ {
		err := rows.Scan(targets...)
		if err = check(right(), err); err != nil {
			return count, err
		}
	}
	return count, rows.Err()
}

func (s troupeStatement) customer(ctx context.Context, caller measure.Caller) error {
	var c data.Customer
	id := caller.IntN(s.data.Size)
	err := s.grid.QueryRow(ctx, s.sql, id).Scan(&c.FirstName, &c.LastName, &c.Country)
	return check(c.LastName == s.data.LastName(id), err)
}

func (s troupeStatement) invoices(ctx context.Context, caller measure.Caller) error {
	var (
		id             int
		date, previous time.Time
		total          decimal.Decimal
	)
	customer := caller.IntN(s.data.Size)
	count, err := s.each(ctx, []any{customer}, func() bool {
		inOrder := !date.Before(previous)
		previous = date
		return inOrder && s.data.Payer(id) == customer
	}, &id, &date, &total)
	return check(count == data.InvoicesEach, err)
}

func (s troupeStatement) namesakes(ctx context.Context, caller measure.Caller) error {
	var (
		id int
		c  data.Customer
	)
	name := s.data.LastName(caller.IntN(s.data.Size))
	count, err := s.each(ctx, []any{name}, func() bool { return s.data.LastName(id) == name }, &id, &c.FirstName, &c.Country)
	return check(count == data.Namesakes, err)
}

func (s troupeStatement) insert(ctx context.Context, caller measure.Caller) error {
	return s.write(ctx, caller, s.data.Size+int(s.inserted.Add(1)))
}

func (s troupeStatement) update(ctx context.Context, caller measure.Caller) error {
	return s.write(ctx, caller, caller.OwnKey(s.data.Size))
}

func (s troupeStatement) write(ctx context.Context, caller measure.Caller, id int) error {
	written, err := s.grid.Exec(ctx, s.sql, "Renamed"+strconv.Itoa(caller.IntN(200)), id)
	return check(written == 1, err)
}

func (s troupeStatement) stream(ctx context.Context, _ measure.Caller) error {
	var (
		id, customer, sum int
		invoice           data.Invoice
	)
	count, err := s.each(ctx, nil, func() bool { sum += id; return true }, &id, &customer, &invoice.Date, &invoice.Country, &invoice.Total)
	return check(count == s.data.Invoices() && sum == count*(count-1)/2, err)
}
