package data

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/shopspring/decimal"
)

// TopRows is the LIMIT of the queries that rank.
const TopRows = 20

// Answers holds the right results of the scans, computed without any database. A row is its fields joined by "|".
type Answers struct {
	set       Set
	countries map[string]*countryTotals
}

type countryTotals struct {
	count, sum         int64
	invoices, spenders ranking
}

// ranking keeps the highest amounts, the lowest id first among equals.
type ranking []ranked

type ranked struct {
	id    int
	cents int64
}

func (r *ranking) offer(candidate ranked) {
	if len(*r) == TopRows && candidate.cents < (*r)[TopRows-1].cents {
		return
	}
	*r = append(*r, candidate)
	slices.SortFunc(*r, func(a, b ranked) int { return cmp.Or(cmp.Compare(b.cents, a.cents), cmp.Compare(a.id, b.id)) })
	*r = (*r)[:min(len(*r), TopRows)]
}

// Answers goes once through the store.
func (s Set) Answers() *Answers {
	a := &Answers{set: s, countries: map[string]*countryTotals{}}
	for _, country := range Countries {
		a.countries[country] = &countryTotals{}
	}
	spent := make([]int64, s.Size)
	for id := range s.Invoices() {
		payer, cents := s.Payer(id), s.Cents(id)
		totals := a.countries[s.Country(payer)]
		totals.count, totals.sum = totals.count+1, totals.sum+cents
		totals.invoices.offer(ranked{id, cents})
		spent[payer] += cents
	}
	for id, cents := range spent {
		a.countries[s.Country(id)].spenders.offer(ranked{id, cents})
	}
	return a
}

func money(cents int64) string { return decimal.New(cents, -2).StringFixed(2) }

// Largest is the id, customer and total of a country's largest invoices above some whole amount.
func (a *Answers) Largest(country string, above int64) (rows []string) {
	for _, invoice := range a.countries[country].invoices {
		if invoice.cents > above*100 {
			rows = append(rows, fmt.Sprintf("%d|%d|%s", invoice.id, a.set.Payer(invoice.id), money(invoice.cents)))
		}
	}
	return rows
}

// ByCountry is each country with the count, sum and maximum of its invoices.
func (a *Answers) ByCountry() (rows []string) {
	for _, country := range Countries {
		if totals := a.countries[country]; totals.count > 0 {
			rows = append(rows, fmt.Sprintf("%s|%d|%s|%s", country, totals.count, money(totals.sum), money(totals.invoices[0].cents)))
		}
	}
	return rows
}

// Spenders is the id, names and lifetime spend of a country's best customers.
func (a *Answers) Spenders(country string) (rows []string) {
	for _, spender := range a.countries[country].spenders {
		customer := a.set.Customer(spender.id)
		rows = append(rows, fmt.Sprintf("%d|%s|%s|%s", spender.id, customer.FirstName, customer.LastName, money(spender.cents)))
	}
	return rows
}
