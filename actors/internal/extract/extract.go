package extract

import (
	"github.com/troupe-db/troupe/actors/internal/store"
	"github.com/troupe-db/troupe/planner/formula"
	"github.com/troupe-db/troupe/schema"
)

// Undecided is the key of a row whose keys cannot be computed. It sorts before all others, and
// every search includes it, so that a query meets the row just as it would without the index.
const Undecided = "\x00"

// For implements store.Extractors.
func For(table *schema.Table, index *schema.Index) store.Extractor {
	if index.Kind == schema.TextIndex {
		return words()
	}
	switch f, err := formula.Of(table, index); {
	case err != nil:
		return undecided
	case index.Kind == schema.KeyIndex:
		return exceptions(f)
	default:
		return computed(f, index.Kind == schema.HashIndex)
	}
}

func undecided(_ schema.Row, keys *store.Keys) { keys.Add([]byte(Undecided)) }
