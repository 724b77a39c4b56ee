package client_test

import (
	"context"
	"fmt"
	"strings"

	"github.com/troupe-db/troupe/remote/client"
	"github.com/troupe-db/troupe/remote/client/function"
)

type Employee struct {
	Org    int `troupe:"orgId,group=orgSalary:0"`
	Salary int `troupe:"salary,group=orgSalary:1"`
	Name   string
}

func hire(ctx context.Context, grid *client.Grid) *client.Cache[int, Employee] {
	staff := must(client.OpenCache[int, Employee](ctx, grid, "staff"))
	check(staff.PutAll(ctx, map[int]Employee{1: {1, 300, "Ada"}, 2: {1, 100, "Bob"}, 3: {2, 200, "Cy"}, 4: {1, 200, "Di"}}))
	return staff
}

func ExampleCache_Scan() {
	ctx := context.Background()
	grid, stop := startGrid(function.OfEntry("earnsOver", func(_ int, e Employee, floor int) bool { return e.Salary > floor }))
	defer stop()
	staff := hire(ctx, grid)

	for entry, err := range staff.Scan(ctx, client.Where("Name LIKE ?", "B%")) {
		check(err)
		fmt.Println(entry.Key, entry.Value)
	}
	fmt.Println(client.Collect(staff.Scan(ctx, client.Filter("earnsOver", 250), client.Fields("Name"))))
	// Output:
	// 2 {1 100 Bob}
	// [{1 {0 0 Ada}}] <nil>
}

func ExampleCache_Index() {
	ctx := context.Background()
	grid, stop := startGrid()
	defer stop()
	staff := hire(ctx, grid)

	for entry, err := range staff.Index(ctx, client.Eq("orgId", 1), client.Gte("salary", 200)) {
		check(err)
		fmt.Println(entry.Value.Name)
	}
	// Output:
	// Di
	// Ada
}

func ExampleTransform() {
	ctx := context.Background()
	grid, stop := startGrid(function.OfEntry("shout", func(_ int, e Employee) string { return strings.ToUpper(e.Name) }))
	defer stop()

	fmt.Println(client.Collect(client.Transform[string](ctx, hire(ctx, grid), "shout", client.UsingIndex("orgSalary"), client.Limit(2))))
	// Output: [{2 BOB} {4 DI}] <nil>
}

func ExampleInvoke() {
	ctx := context.Background()
	grid, stop := startGrid(function.OnEntry("raise", func(_ context.Context, entry *function.Entry[int, Employee], by int) (int, error) {
		if !entry.Exists {
			return 0, fmt.Errorf("there is no employee %d", entry.Key)
		}
		entry.Value.Salary += by
		entry.Set(entry.Value)
		return entry.Value.Salary, nil
	}))
	defer stop()

	fmt.Println(client.Invoke[int](ctx, hire(ctx, grid), 2, "raise", 50))
	// Output: 150 <nil>
}

func ExampleExecuteAll() {
	ctx := context.Background()
	grid, stop := startGrid(
		function.Scalar("withTax", func(salary int) int { return salary * 5 / 4 }),
		function.OnPartition("payroll", func(ctx context.Context, p *function.Partition[int, Employee], org int) error {
			var cost int // of this partition's employees alone
			if err := p.Cache.QueryRow(ctx, "SELECT COALESCE(SUM(withTax(salary)), 0) FROM Employee WHERE orgId = ?", org).Scan(&cost); err != nil {
				return err
			}
			return p.Emit(cost)
		}))
	defer stop()

	total := 0
	for cost, err := range client.ExecuteAll[int](ctx, hire(ctx, grid), "payroll", 1) {
		check(err)
		total += cost
	}
	fmt.Println(total)
	// Output: 750
}
