package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/troupe-db/troupe/cmd/bench/internal/measure"
)

// dataset is something to load. A driver does so as the operation "load-" and its name.
type dataset string

const (
	values   dataset = "values"
	profiles dataset = "profiles"
	notes    dataset = "notes"
	accounts dataset = "accounts"
	// store has each customer's invoices in the customer's partition, and scattered has them anywhere.
	store     dataset = "store"
	scattered dataset = "scattered"
	// documents is users with nested structs, lists and maps.
	documents       dataset = "documents"
	documentIndexes dataset = "document-indexes"
	// nameIndex is an index on the store's last names.
	nameIndex dataset = "name-index"
)

const (
	customerTable = "CREATE TABLE Customer (id INT PRIMARY KEY, firstName VARCHAR, lastName VARCHAR, country VARCHAR)"
	invoiceTable  = "CREATE TABLE Invoice (id INT, customerId INT, invoiceDate DATE, billingCountry VARCHAR, total DECIMAL(10,2)"
	payerIndex    = "CREATE INDEX invoice_customer ON Invoice (customerId)"
)

// definition is the statements that make a dataset's tables, empty. DuckDB is spared keys and indexes.
func (d dataset) definition(f family) []string {
	switch {
	case d == nameIndex:
		return []string{"CREATE INDEX customer_name ON Customer (lastName)"}
	case d == documentIndexes:
		return []string{"CREATE INDEX by_city ON /users u (u.address.city), INDEX by_dependent ON /users u, u.dependents d (d.name), " +
			"INDEX by_name ON /users u (u.names[*])"}
	case d != store && d != scattered:
		return nil
	case f == duckdb:
		return []string{
			"CREATE OR REPLACE TABLE Customer (id INT, firstName VARCHAR, lastName VARCHAR, country VARCHAR)",
			"DROP TABLE IF EXISTS Invoice", invoiceTable + ")",
		}
	}
	invoiceTable := invoiceTable
	if f == igniteH2 { // It fails on a SUM that has more digits than its column.
		invoiceTable = strings.Replace(invoiceTable, "DECIMAL(10,2)", "DECIMAL(18,2)", 1)
	}
	statements := []string{
		"DROP TABLE IF EXISTS Customer", "DROP TABLE IF EXISTS Invoice", customerTable + ` WITH "cache_name=Customer,value_type=Customer"`,
	}
	if d == scattered {
		return append(statements, invoiceTable+`, PRIMARY KEY (id)) WITH "cache_name=Invoice,value_type=Invoice"`, payerIndex)
	}
	statements = append(statements, invoiceTable+
		`, PRIMARY KEY (id, customerId)) WITH "affinity_key=customerId,cache_name=Invoice,key_type=InvoiceKey,value_type=Invoice"`)
	if f&(ignite|igniteH2) != 0 { // It indexes an affinity key by itself.
		return statements
	}
	return append(statements, payerIndex)
}

// load returns the time that filling took, once the tables were made.
func (s *session) load(ctx context.Context, d dataset) (sample measure.Sample, err error) {
	s.loaded[d] = true
	if err := s.execute(ctx, d.definition(s.product.family)...); err != nil || d == nameIndex || d == documentIndexes {
		return sample, err
	}
	return s.once(ctx, operation{name: "load-" + string(d)})
}

func (s *session) execute(ctx context.Context, statements ...string) error {
	for _, statement := range statements {
		if _, _, err := s.query(ctx, statement); err != nil {
			return fmt.Errorf("%s: %w", statement, err)
		}
	}
	return nil
}
