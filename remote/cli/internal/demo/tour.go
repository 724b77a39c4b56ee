// Package demo is the tour that "troupe demo" gives. It uses only what any program may: packages node and client.
package demo

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/shopspring/decimal"

	"github.com/troupe-db/troupe/remote/client"
)

const (
	shownCustomer = 17
	shownCountry  = "Brazil"

	spendQuery  = "SELECT SUM(total) FROM Invoice WHERE customerId = ?"
	leaderQuery = `SELECT c.firstName, c.lastName, SUM(i.total) AS spend
  FROM Customer c JOIN Invoice i ON c._key = i.customerId
  WHERE c.country = ?
  GROUP BY c._key, c.firstName, c.lastName
  ORDER BY spend DESC LIMIT 3`

	farewell = `
To run a node of your own, and then ask it questions from another terminal:

  troupe start --in-memory
  troupe sql
`
)

type tour struct {
	out  io.Writer
	grid *client.Grid
	store
}

// Run gives the tour, and stops its nodes afterwards or, if it is to serve, when the context ends.
func Run(ctx context.Context, out io.Writer, serve bool) error {
	var nodes cluster
	defer nodes.close()
	began := time.Now()
	if err := nodes.start(ctx); err != nil {
		return err
	}
	grid, err := client.Connect(ctx, strings.Join(nodes.addresses(), ","))
	if err != nil {
		return err
	}
	defer grid.Close()
	fmt.Fprintf(out, "Started %d nodes with %d partitions, each with a backup, in %s.\n", len(nodes), grid.Partitions(), brief(time.Since(began)))

	t := &tour{out: out, grid: grid}
	for _, step := range []func(context.Context) error{t.load, t.askThreeWays, t.askEveryone, t.explain} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	if serve {
		return t.serve(ctx, nodes)
	}
	_, err = io.WriteString(out, farewell)
	return err
}

func (t *tour) load(ctx context.Context) (err error) {
	began := time.Now()
	if t.store, err = openStore(ctx, t.grid); err != nil {
		return err
	}
	if err := t.fill(ctx); err != nil {
		return err
	}
	fmt.Fprintf(t.out, "Loaded %s customers and %s invoices from Go structs in %s.\n",
		humanize.Comma(customerCount), humanize.Comma(customerCount*invoicesEach), brief(time.Since(began)))
	return nil
}

func (t *tour) askThreeWays(ctx context.Context) error {
	customer, _, err := t.customers.Get(ctx, shownCustomer)
	if err != nil {
		return err
	}
	fmt.Fprintf(t.out, "\nWhat has customer %d, %s %s, spent?\n\n", shownCustomer, customer.FirstName, customer.LastName)
	for _, way := range []struct {
		name, how string
		ask       func(context.Context) (decimal.Decimal, error)
	}{
		{"by key", "invoices.GetAll(ctx, keys)", t.spendByKey},
		{"by scan", `invoices.Scan(ctx, client.Where("customerId = ?", id))`, t.spendByScan},
		{"by SQL", spendQuery, t.spendBySQL},
	} {
		spend, took, err := timed(ctx, way.ask)
		if err != nil {
			return err
		}
		fmt.Fprintf(t.out, "  %-7s  %s  %7s   %s\n", way.name, spend.StringFixed(2), brief(took), way.how)
	}
	return nil
}

func (t *tour) spendByKey(ctx context.Context) (spend decimal.Decimal, err error) {
	invoices, err := t.invoices.GetAll(ctx, invoiceKeys(shownCustomer))
	for _, invoice := range invoices {
		spend = spend.Add(invoice.Total)
	}
	return spend, err
}

func (t *tour) spendByScan(ctx context.Context) (spend decimal.Decimal, _ error) {
	for entry, err := range t.invoices.Scan(ctx, client.Where("customerId = ?", shownCustomer)) {
		if err != nil {
			return spend, err
		}
		spend = spend.Add(entry.Value.Total)
	}
	return spend, nil
}

func (t *tour) spendBySQL(ctx context.Context) (spend decimal.Decimal, err error) {
	err = t.grid.QueryRow(ctx, spendQuery, shownCustomer).Scan(&spend)
	return spend, err
}

func (t *tour) askEveryone(ctx context.Context) error {
	type leader struct {
		FirstName, LastName string
		Spend               decimal.Decimal
	}
	leaders, took, err := timed(ctx, func(ctx context.Context) ([]leader, error) {
		return client.Select[leader](ctx, t.grid, leaderQuery, shownCountry)
	})
	if err != nil {
		return err
	}
	fmt.Fprintf(t.out, "\nWho in %s has spent the most?\n\n  %s\n\n", shownCountry, leaderQuery)
	for _, l := range leaders {
		fmt.Fprintf(t.out, "  %-18s %s\n", l.FirstName+" "+l.LastName, l.Spend.StringFixed(2))
	}
	fmt.Fprintf(t.out, "\nThat took %s. Invoices live beside their customers, so each partition joins its own:\n\n", brief(took))
	return nil
}

func (t *tour) explain(ctx context.Context) error {
	plan, err := client.Select[string](ctx, t.grid, "EXPLAIN "+leaderQuery, shownCountry)
	for _, line := range plan {
		fmt.Fprintln(t.out, " ", line)
	}
	return err
}

// timed asks several times and gives the median time, since the first also plans the query.
func timed[T any](ctx context.Context, ask func(context.Context) (T, error)) (answer T, median time.Duration, err error) {
	times := make([]time.Duration, 9)
	for i := range times {
		began := time.Now()
		if answer, err = ask(ctx); err != nil {
			return answer, 0, err
		}
		times[i] = time.Since(began)
	}
	slices.Sort(times)
	return answer, times[len(times)/2], nil
}

func brief(d time.Duration) string { return humanize.SIWithDigits(d.Seconds(), 1, "s") }
