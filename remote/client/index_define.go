package client

import (
	"context"
	"fmt"
	"strings"
)

// IndexDefinition describes an index for OQL. Make one with [RangeIndex], [HashIndex] or [KeyIndex].
type IndexDefinition struct{ kind, name, expression, from string }

// RangeIndex serves equalities and ranges of an OQL expression. From is a FROM clause that starts with a region:
//
//	client.RangeIndex("by_city", "u.address.city", "/users u")
//	client.RangeIndex("by_dependent", "d.name", "/users u, u.dependents d")
//	client.RangeIndex("by_name", "u.name['first', 'middle']", "/users u")
//	client.RangeIndex("by_tag", "u.tags[*]", "/users u")
func RangeIndex(name, expression, from string) IndexDefinition {
	return IndexDefinition{"INDEX", name, expression, from}
}

// HashIndex is like [RangeIndex], but serves only equalities. It takes the same room however long the values are.
func HashIndex(name, expression, from string) IndexDefinition {
	return IndexDefinition{"HASH INDEX", name, expression, from}
}

// KeyIndex declares that an expression equals the entry's key, which turns an equality into a get.
// It takes no room. A write that would make it untrue is refused.
func KeyIndex(name, expression, from string) IndexDefinition {
	return IndexDefinition{"KEY INDEX", name, expression, from}
}

// CreateIndexes builds indexes in one pass over the data, while writes go on. If one fails, none is kept.
// It leaves an index alone if its name exists, so a program can call it at every start.
func (g *Grid) CreateIndexes(ctx context.Context, indexes ...IndexDefinition) error {
	if len(indexes) == 0 {
		return nil
	}
	parts := make([]string, len(indexes))
	for i, index := range indexes {
		parts[i] = fmt.Sprintf("%s IF NOT EXISTS %s ON %s (%s)", index.kind, QuoteName(index.name), index.from, index.expression)
	}
	_, err := g.Exec(ctx, "CREATE "+strings.Join(parts, ", "))
	return err
}
