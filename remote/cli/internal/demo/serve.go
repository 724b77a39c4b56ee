package demo

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"time"
)

const (
	visitInterval  = 5 * time.Millisecond
	visitsPerQuery = 20

	invitation = `
The cluster stays up, under a light load, until you press Ctrl-C. Its console is at

  %s

Query it from another terminal, or add a node and watch the partitions move:

  troupe sql --addr %[2]s
  troupe start --in-memory --join %[2]s
`
)

// serve gives the console something to show until the context ends.
func (t *tour) serve(ctx context.Context, nodes cluster) error {
	if _, err := fmt.Fprintf(t.out, invitation, nodes[0].ConsoleURL(), nodes[0].Address()); err != nil {
		return err
	}
	visits := time.NewTicker(visitInterval)
	defer visits.Stop()
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-visits.C:
			_ = t.visit(ctx) // The user is free to drop the tables, or to kill a query.
		}
	}
}

// visit reads a customer's invoices and writes one of them back.
func (t *tour) visit(ctx context.Context) error {
	customer := 1 + rand.Int32N(customerCount)
	keys := invoiceKeys(customer)
	_, _, customerErr := t.customers.Get(ctx, customer)
	invoice, found, err := t.invoices.Get(ctx, keys[0])
	if found {
		_, err = t.invoices.CompareAndSwap(ctx, keys[0], invoice, invoice)
	}
	if rand.IntN(visitsPerQuery) == 0 {
		_, err = t.spendBySQL(ctx)
	}
	return cmp.Or(customerErr, err)
}
