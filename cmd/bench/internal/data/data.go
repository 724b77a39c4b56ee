// Package data generates what the benchmark loads, and works out the answers that its queries must give.
//
// Each row is a function of the seed and its id, so nothing is kept in memory, and Data.java can make the same rows.
package data

import (
	"encoding/binary"
	"strconv"
	"time"

	"github.com/shopspring/decimal"
)

const (
	// InvoicesEach is how many invoices every customer has.
	InvoicesEach = 7
	// Namesakes is how many customers have each last name.
	Namesakes = 4
	// ValueBytes is the size of a plain value.
	ValueBytes = 100
	// OpeningBalance is what each account starts with.
	OpeningBalance = 1000
	// HotAccounts is how many accounts a contended transfer picks from.
	HotAccounts = 8

	// stride is a prime, so stepping by it visits every customer in turn and scatters each one's invoices.
	stride = 2147483647
)

// Countries are where customers live.
var Countries = [...]string{
	"Argentina", "Australia", "Austria", "Belgium", "Brazil", "Canada", "Chile", "Czechia", "Denmark", "Finland", "France",
	"Germany", "Hungary", "India", "Ireland", "Italy", "Japan", "Kenya", "Mexico", "Norway", "Poland", "Portugal", "Spain", "Sweden",
}

// Set is one generated data set.
type Set struct {
	Seed uint64
	// Size is the number of keys, and of customers.
	Size int
}

// NewSet has a million keys at scale 1, and never so few that callers must share them.
func NewSet(seed uint64, scale float64) Set {
	const granule = 64 * Namesakes
	return Set{Seed: seed, Size: max(int(scale*1e6), granule) / Namesakes * Namesakes}
}

// Invoices is the number of invoices.
func (s Set) Invoices() int { return s.Size * InvoicesEach }

// Accounts is the number of accounts.
func (s Set) Accounts() int { return s.Size / 10 }

// random is SplitMix64 without its sign bit, which Java has no way to ignore.
func (s Set) random(id, field int) int64 {
	h := s.Seed + uint64(id*16+field)*0x9e3779b97f4a7c15
	h = (h ^ h>>30) * 0xbf58476d1ce4e5b9
	h = (h ^ h>>27) * 0x94d049bb133111eb
	return int64((h ^ h>>31) >> 1)
}

// Value is the plain value under a key.
func (s Set) Value(key int) []byte {
	value := make([]byte, 0, ValueBytes+8)
	for field := 0; len(value) < ValueBytes; field++ {
		value = binary.LittleEndian.AppendUint64(value, uint64(s.random(key, field)))
	}
	return value[:ValueBytes]
}

// IsValue reports whether value has the length and the first bytes of the one under a key.
func (s Set) IsValue(key int, value []byte) bool {
	return len(value) == ValueBytes && binary.LittleEndian.Uint64(value) == uint64(s.random(key, 0))
}

// Profile is a value of ten fields.
type Profile struct {
	Serial, Visits, Balance, Joined int64
	Name, Email, Country            string
	Age                             int32
	Score                           float64
	Active                          bool
}

// Profile is the profile under a key.
func (s Set) Profile(key int) Profile {
	r, name := s.Serial(key), "user"+strconv.Itoa(key)
	return Profile{
		Serial: r, Visits: r % 1000, Balance: r % 1000003, Joined: r >> 20, Name: name, Email: name + "@example.com",
		Country: s.Country(key), Age: int32(r % 90), Score: float64(r%10000) / 100, Active: r%2 == 0,
	}
}

// Serial is the field by which a profile is recognised.
func (s Set) Serial(key int) int64 { return s.random(key, 0) }

// Customer is a row of the store. Its key is its id.
type Customer struct {
	FirstName string `troupe:"firstName"`
	LastName  string `troupe:"lastName"`
	Country   string `troupe:"country"`
}

// Customer is the customer with an id.
func (s Set) Customer(id int) Customer {
	return Customer{FirstName: "Given" + strconv.Itoa(int(s.random(id, 1)%200)), LastName: s.LastName(id), Country: s.Country(id)}
}

// LastName is that of a customer.
func (s Set) LastName(id int) string { return "Family" + strconv.Itoa(id%(s.Size/Namesakes)) }

// Country is where a customer lives, and is billed.
func (s Set) Country(id int) string { return Countries[s.random(id, 2)%int64(len(Countries))] }

// Invoice is a row of the store, without its key.
type Invoice struct {
	Date    time.Time       `troupe:"invoiceDate,type=DATE"`
	Country string          `troupe:"billingCountry"`
	Total   decimal.Decimal `troupe:"total"`
}

// Invoice is the invoice with an id.
func (s Set) Invoice(id int) Invoice {
	const firstDay, days, secondsPerDay = 18262, 3653, 24 * 60 * 60 // The 2020s.
	return Invoice{
		Date:    time.Unix((firstDay+s.random(id, 3)%days)*secondsPerDay, 0).UTC(),
		Country: s.Country(s.Payer(id)),
		Total:   decimal.New(s.Cents(id), -2),
	}
}

// Payer is the id of an invoice's customer.
func (s Set) Payer(invoice int) int { return invoice * stride % s.Size }

// Cents is an invoice's total, from 0.99 to 999.99.
func (s Set) Cents(invoice int) int64 { return 99 + s.random(invoice, 4)%99901 }
