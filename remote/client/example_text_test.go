package client_test

import (
	"context"
	"fmt"

	"github.com/troupe-db/troupe/remote/client"
)

func ExampleCache_Text() {
	type Book struct {
		Title string `troupe:"title,text"`
		Blurb string `troupe:"blurb,text"`
	}
	ctx := context.Background()
	grid, stop := startGrid()
	defer stop()
	books := must(client.OpenCache[int, Book](ctx, grid, "books"))
	check(books.PutAll(ctx, map[int]Book{
		1: {"Moby-Dick", "A captain hunts a white whale across the sea."},
		2: {"The Sea-Wolf", "A captain rules his ship by fear."},
		3: {"Emma", "A matchmaker who has never seen the sea."},
	}))

	for hit, err := range books.Text(ctx, "sea AND captian~") {
		check(err)
		fmt.Printf("%.2f %s\n", hit.Score, hit.Value.Title)
	}
	// Output:
	// 0.92 The Sea-Wolf
	// 0.64 Moby-Dick
}
