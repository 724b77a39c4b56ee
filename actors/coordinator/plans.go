package coordinator

import (
	"encoding/binary"
	"sync/atomic"

	"github.com/troupe-db/troupe/actors/internal/recent"
	"github.com/troupe-db/troupe/planner/sql"
	"github.com/troupe-db/troupe/schema"
)

// A node keeps plans of this many bytes by text and as many by shape, for statements no longer than this.
const (
	cachedPlanBytes = 32 << 20
	cachedTextBytes = 16 << 10
)

// source is all that a plan depends on, but for the catalog and the statistics.
type source struct {
	text, schema string
	// types is the signature of the arguments.
	types            string
	enforceJoinOrder bool
	oql              bool
	// unhide is a table whose hidden columns the text may name.
	unhide schema.TableID
}

// instance is a plan, with the literals that were lifted out of one text to make it fit.
type instance struct {
	*prepared
	literals []schema.Value
}

// bytesUnder is about the memory that a cache's entry keeps alive.
func (i instance) bytesUnder(key source) int { return i.Bytes + len(key.text) + len(key.types) }

// planCache finds a plan by a statement's very text, which costs one look-up,
// or by its shape, which texts that differ only in their literals share.
type planCache struct {
	byText  *recent.Cache[source, instance]
	byShape *recent.Cache[source, *prepared]
	// catalogVersion is that of the newest plan.
	catalogVersion atomic.Uint64
}

func newPlanCache() *planCache {
	return &planCache{byText: recent.New[source, instance](cachedPlanBytes), byShape: recent.New[source, *prepared](cachedPlanBytes)}
}

// find returns a plan that is still good for the catalog, if there is one. It parses nothing.
func (c *planCache) find(text source, catalog *schema.Catalog) (instance, bool) {
	if len(text.text) > cachedTextBytes {
		return instance{}, false
	}
	if found, ok := c.byText.Get(text); ok && found.suits(catalog) {
		return found, true
	}
	if text.oql {
		return instance{}, false
	}
	normalized, err := sql.Normalize(text.text)
	if err != nil || normalized.Key == "" {
		return instance{}, false
	}
	shape := text
	shape.text = normalized.Key
	plan, ok := c.byShape.Get(shape)
	if !ok || !plan.suits(catalog) {
		return instance{}, false
	}
	found := instance{plan, normalized.Literals}
	if text.types != "" || len(normalized.Literals) == 0 { // A text with all its values written in seldom comes again.
		c.byText.Add(text, found, found.bytesUnder(text))
	}
	return found, true
}

func (c *planCache) add(text source, key string, made instance) {
	if key == "" || len(text.text) > cachedTextBytes {
		return
	}
	if c.catalogVersion.Swap(made.catalogVersion) < made.catalogVersion { // The others are of no use, and each keeps its catalog alive.
		c.byText.Clear()
		c.byShape.Clear()
	}
	c.byText.Add(text, made, made.bytesUnder(text))
	if !text.oql { // Its literals are not lifted out, so it has no shape but its text.
		text.text = key
		c.byShape.Add(text, made.prepared, made.bytesUnder(text))
	}
}

func typesOf(values []schema.Value) []schema.Type {
	types := make([]schema.Type, len(values))
	for i, value := range values {
		types[i] = value.Type()
	}
	return types
}

// signature is equal for two lists of values exactly when their types are.
func signature(values []schema.Value) string {
	var buffer [64]byte
	encoded := buffer[:0]
	for _, value := range values {
		t := value.Type()
		if encoded = append(encoded, byte(t.Kind)); t.Kind == schema.Decimal {
			encoded = binary.AppendVarint(binary.AppendVarint(encoded, int64(t.Size)), int64(t.Scale))
		}
	}
	return string(encoded)
}
