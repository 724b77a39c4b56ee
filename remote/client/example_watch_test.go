package client_test

import (
	"context"
	"fmt"
	"time"

	"github.com/troupe-db/troupe/remote/client"
)

func ExampleCache_Watch() {
	ctx := context.Background()
	grid, stop := startGrid()
	defer stop()
	stock := must(client.OpenCache[string, int](ctx, grid, "stock"))
	check(stock.Put(ctx, "bolts", 8))

	low := must(stock.Watch(ctx, client.Where("_val < ?", 10), client.Snapshot()))
	defer low.Close()
	for event, err := range low.Events() {
		check(err)
		if event.Kind == client.CaughtUp {
			check(stock.Put(ctx, "bolts", 500))
			continue
		}
		fmt.Println(event.Kind, event.Key, event.Old, event.New)
		if !event.Matches {
			break
		}
	}
	// Output:
	// existing bolts 0 8
	// update bolts 8 500
}

func ExampleCache_WithTTL() {
	ctx := context.Background()
	grid, stop := startGrid()
	defer stop()
	logins := must(client.OpenCache[string, string](ctx, grid, "logins", client.TTL(time.Hour)))
	watch := must(logins.Watch(ctx))
	defer watch.Close()

	check(logins.Put(ctx, "ada", "admin"))
	check(logins.WithTTL(50*time.Millisecond).Put(ctx, "bob", "guest"))
	for event, err := range watch.Events() {
		if check(err); event.Kind == client.Expired {
			fmt.Println(event.Key, "has expired")
			break
		}
	}
	fmt.Println(must(logins.GetAll(ctx, []string{"ada", "bob"})))
	// Output:
	// bob has expired
	// map[ada:admin]
}

func ExampleMaxEntries() {
	ctx := context.Background()
	grid, stop := startGrid()
	defer stop()
	squares := must(client.OpenCache[int, int](ctx, grid, "squares", client.MaxEntries(100)))
	for n := range 1000 {
		check(squares.Put(ctx, n, n*n))
	}
	fmt.Println(must(squares.Size(ctx)), must(squares.Contains(ctx, 0)), must(squares.Contains(ctx, 999)))
	// Output: 100 false true
}
