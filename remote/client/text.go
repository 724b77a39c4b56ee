package client

import (
	"context"
	"iter"
	"slices"

	"github.com/troupe-db/troupe/messages"
)

// Hit is an entry that a text query found.
type Hit[K comparable, V any] struct {
	Entry[K, V]
	// Score is above 0, and greater for a better match. It compares only with others of the same query.
	Score float64
}

// Text yields the entries whose text fields match a query in Lucene's syntax, such as
// `title:fox AND "lazy dog" -cat`: the best first, and equals in the order of their keys.
//
// It takes the options of [Cache.Scan] too.
func (c *Cache[K, V]) Text(ctx context.Context, query string, options ...ScanOption) iter.Seq2[Hit[K, V], error] {
	options = append(slices.Clip(options), scanOption(func(q *entryQuery) error {
		q.Text = []byte(query)
		return nil
	}))
	return cursor(ctx, c, messages.TableCommand_TEXT, options, func(row *entryRow, hit *Hit[K, V]) error {
		hit.Score = row.extra[0].Float()
		return readEntry(row, &hit.Entry)
	})
}
