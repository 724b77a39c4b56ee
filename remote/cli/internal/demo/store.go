package demo

import (
	"cmp"
	"context"
	"math/rand/v2"
	"time"

	"github.com/shopspring/decimal"

	"github.com/troupe-db/troupe/remote/client"
)

const (
	customerCount = 50_000
	invoicesEach  = 7
)

// Customer is keyed by an int32. A tag makes a field a SQL column.
type Customer struct {
	FirstName string `troupe:"firstName"`
	LastName  string `troupe:"lastName"`
	Country   string `troupe:"country"`
}

// InvoiceKey keeps an invoice in its customer's partition.
type InvoiceKey struct {
	InvoiceID  int32 `troupe:"invoiceId"`
	CustomerID int32 `troupe:"customerId,affinity,index"`
}

// Invoice is one purchase.
type Invoice struct {
	Date  time.Time       `troupe:"invoiceDate,type=DATE"`
	Total decimal.Decimal `troupe:"total,type=DECIMAL(10,2)"`
}

var (
	firstNames = []string{"Ada", "Björn", "Chidi", "Dalia", "Emre", "Fen", "Hana", "Inês", "Kofi", "Luís", "Mei", "Noor", "Omar", "Priya"}
	lastNames  = []string{"Abara", "Costa", "Dvořák", "Haddad", "Iyer", "Kim", "Lindqvist", "Moreau", "Novak", "Okafor", "Sato", "Silva"}
	countries  = []string{"Brazil", "Canada", "Czechia", "France", "India", "Japan", "Nigeria", "Sweden"}
)

type store struct {
	customers *client.Cache[int32, Customer]
	invoices  *client.Cache[InvoiceKey, Invoice]
}

func openStore(ctx context.Context, grid *client.Grid) (s store, err error) {
	if s.customers, err = client.OpenCache[int32, Customer](ctx, grid, "Customer"); err != nil {
		return s, err
	}
	s.invoices, err = client.OpenCache[InvoiceKey, Invoice](ctx, grid, "Invoice")
	return s, err
}

func invoiceKeys(customer int32) []InvoiceKey {
	keys := make([]InvoiceKey, invoicesEach)
	for i := range keys {
		keys[i] = InvoiceKey{InvoiceID: (customer-1)*invoicesEach + int32(i) + 1, CustomerID: customer}
	}
	return keys
}

// fill loads the same rows every time.
func (s store) fill(ctx context.Context) (err error) {
	random := rand.New(rand.NewPCG(1, 1))
	pick := func(names []string) string { return names[random.IntN(len(names))] }
	opening := time.Date(2020, time.January, 1, 0, 0, 0, 0, time.UTC)

	customers, invoices := s.customers.Load(ctx), s.invoices.Load(ctx)
	for id := int32(1); id <= customerCount && err == nil; id++ {
		err = customers.Add(id, Customer{FirstName: pick(firstNames), LastName: pick(lastNames), Country: pick(countries)})
		for _, key := range invoiceKeys(id) {
			invoice := Invoice{Date: opening.AddDate(0, 0, random.IntN(2000)), Total: decimal.New(99+random.Int64N(2500), -2)}
			err = cmp.Or(err, invoices.Add(key, invoice))
		}
	}
	return cmp.Or(err, customers.Close(), invoices.Close())
}
