package main

import (
	"context"
	"slices"
	"strings"
)

// stage is some workloads that share their servers, and run in order.
type stage struct {
	layout    layout
	workloads []workload
}

type workload struct {
	name    string
	on      family
	needs   []dataset
	measure measurement
}

// A measurement records one figure or more, under the workload's name or variants of it.
type measurement func(ctx context.Context, s *session, name string) error

const (
	customerByKey  = "SELECT firstName, lastName, country FROM Customer WHERE id = ?"
	invoicesByDate = "SELECT id, invoiceDate, total FROM Invoice WHERE customerId = ? ORDER BY invoiceDate"
	customersNamed = "SELECT id, firstName, country FROM Customer WHERE lastName = ?"
	insertCustomer = "INSERT INTO Customer (firstName, id, lastName, country) VALUES (?, ?, 'Newcomer', 'Brazil')"
	renameCustomer = "UPDATE Customer SET firstName = ? WHERE id = ?"
	allInvoices    = "SELECT id, customerId, invoiceDate, billingCountry, total FROM Invoice"
)

func stages() []stage {
	of := func(needs ...dataset) []dataset { return needs }
	get, put := operation{name: "get"}, operation{name: "put"}
	getProfile, putProfile := operation{name: "get-profile"}, operation{name: "put-profile"}
	alone := layout{nodes: 1}
	return []stage{
		{alone, []workload{
			{"get/16", grids | redis, of(values), throughput(get, 16)},
			{"get/64", grids | redis, of(values), throughput(get, 64)},
			{"get/struct/16", grids, of(profiles), throughput(getProfile, 16)},
			{"get/struct/64", grids, of(profiles), throughput(getProfile, 64)},
			{"put/16", grids | redis, of(values), throughput(put, 16)},
			{"put/64", grids | redis, of(values), throughput(put, 64)},
			{"put/struct/16", grids, of(profiles), throughput(putProfile, 16)},
			{"put/struct/64", grids, of(profiles), throughput(putProfile, 64)},
			{"round-trip/get", grids | redis, of(values), throughput(get, 1)},
			{"round-trip/put", grids | redis, of(values), throughput(put, 1)},
		}},
		{layout{nodes: 3, backups: 1}, []workload{
			{"put-backup", grids, of(values), throughput(put, 64)},
			{"transfer/uniform", grids, of(accounts), transfers("transfer")},
			{"transfer/hot", grids, of(accounts), transfers("transfer-hot")},
		}},
		{layout{nodes: 1, durable: true}, []workload{
			{"put-durable", grids | redis, of(values), throughput(put, 64)},
		}},
		{alone, []workload{
			{"memory", grids, nil, memoryGrowth}, // First, while the server is fresh.
			{"load", grids | duckdb, nil, loadRate},
			{"filter", sqlGrids | duckdb, of(store), filterScan.latency},
			{"group", sqlGrids | duckdb, of(store), groupScan.latency},
			{"join", sqlGrids | duckdb, of(store), joinScan.latency},
			{"oql/filter", troupe, of(store), inOQL(filterOQL, filterScan)},
			{"oql/group", troupe, of(store), inOQL(groupOQL, groupScan)},
			{"oql/join", troupe, of(store), inOQL(joinOQL, joinScan)},
			{"stream", sqlGrids, of(store), streamRate("stream")},
			{"sql-key/customer", sqlGrids, of(store), throughput(operation{"customer", customerByKey}, 16)},
			{"sql-key/invoices", sqlGrids, of(store), throughput(operation{"invoices", invoicesByDate}, 16)},
			{"mysql/customer", troupe, of(store), throughput(operation{"mysql", customerByKey}, 16)},
			{"mysql/stream", troupe, of(store), streamRate("mysql")},
			{"database-sql/customer", troupe, of(store), throughput(operation{"database-sql", customerByKey}, 16)},
			{"database-sql/stream", troupe, of(store), streamRate("database-sql")},
			{"import", troupe, of(store), importRates},
			{"mixed", sqlGrids, of(store, values), mixed},
			{"sql-index", sqlGrids, of(store, nameIndex), throughput(operation{"namesakes", customersNamed}, 16)},
			{"cache-query/scan", troupe, of(store), scanByCountry.compare},
			{"cache-query/index", troupe, of(store, nameIndex), indexByName.compare},
			// Last, since they change the answers.
			{"sql-write/update", sqlGrids, of(store, nameIndex), throughput(operation{"update", renameCustomer}, 16)},
			{"sql-write/insert", sqlGrids, of(store, nameIndex), throughput(operation{"insert", insertCustomer}, 16)},
		}},
		{layout{nodes: 3}, []workload{{"join-moved", sqlGrids, of(scattered), joinScan.latency}}},
		{alone, []workload{
			{"nested/path", troupe, of(documents), nestedFilter(usersOfCity)},
			{"nested/collection", troupe, of(documents), nestedFilter(usersByDependent)},
			{"nested/map", troupe, of(documents), nestedFilter(usersByNickname)},
			{"nested/indexed/path", troupe, of(documents, documentIndexes), nestedFilter(usersOfCity)},
			{"nested/indexed/collection", troupe, of(documents, documentIndexes), nestedFilter(usersByDependent)},
			{"nested/indexed/map", troupe, of(documents, documentIndexes), nestedFilter(usersByNickname)},
		}},
		{alone, []workload{
			{"text/word", troupe, of(notes), topTen(byWord)},
			{"text/and", troupe, of(notes), topTen(byBothWords)},
			{"text/phrase", troupe, of(notes), topTen(byPhrase)},
			{"text/prefix", troupe, of(notes), topTen(byPrefix)},
			{"text/fuzzy", troupe, of(notes), topTen(byTypo)},
		}},
		{alone, []workload{{"tpch", troupe | duckdb, nil, tpchTimes}}},
		{alone, []workload{{"start", grids, nil, startTime}}},
	}
}

// isNamed reports whether name is the workload's, or that of the one of which it is a variant.
func (w workload) isNamed(name string) bool { return strings.HasPrefix(w.name+"/", name+"/") }

func allWorkloads() (all []workload) {
	for _, s := range stages() {
		all = append(all, s.workloads...)
	}
	return all
}

func workloadNames() (names []string) {
	for _, w := range allWorkloads() {
		name, _, _ := strings.Cut(w.name, "/")
		names = append(names, name)
	}
	return slices.Compact(names)
}
