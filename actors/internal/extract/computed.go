package extract

import (
	"github.com/troupe-db/troupe/actors/internal/store"
	"github.com/troupe-db/troupe/planner/formula"
	"github.com/troupe-db/troupe/schema"
)

// computed is the extractor of a range or hash index.
func computed(f *formula.Formula, hashed bool) store.Extractor {
	var into *store.Keys
	var key []byte
	evaluator := f.NewEvaluator(func(entry schema.Row) {
		if last := len(entry) - 1; hashed {
			entry[last] = formula.Hashed(entry[last])
		}
		key = key[:0]
		for _, part := range entry {
			key = schema.AppendKey(key, part)
		}
		into.Add(key)
	})
	return func(values schema.Row, keys *store.Keys) {
		if into = keys; !evaluator.Evaluate(values) {
			undecided(values, keys)
		}
	}
}

// exceptions is the extractor of a key index. It gives a key only to a row that belies the index, which fails the build.
func exceptions(f *formula.Formula) store.Extractor {
	return func(values schema.Row, keys *store.Keys) {
		if !f.GivesKey(values) {
			undecided(values, keys)
		}
	}
}
