package extract

import (
	"github.com/troupe-db/troupe/actors/internal/store"
	"github.com/troupe-db/troupe/planner/fulltext"
	"github.com/troupe-db/troupe/schema"
)

// words gives a text index a key for each word in any of its columns: the word and a zero byte.
func words() store.Extractor {
	var list []string
	var key []byte
	return func(values schema.Row, keys *store.Keys) {
		for _, value := range values {
			list = fulltext.AppendWords(list[:0], value.Text())
			for _, word := range list {
				key = append(append(key[:0], word...), 0)
				keys.Add(key)
			}
			clear(list)
		}
	}
}

// TextProbe finds some words in a text index.
func TextProbe(index schema.IndexID, span fulltext.Span) store.Probe {
	probe := store.Probe{Index: index, KeyRange: store.KeyRange{Low: []byte(span.Low), High: []byte(span.High)}}
	if span.Admits != nil {
		probe.Seek = func(key []byte) []byte {
			if word := schema.BytesValue(schema.Varchar, key[:len(key)-1]).Text(); !span.Admits(word) {
				return []byte(span.After(word))
			}
			return key
		}
	}
	return probe
}
