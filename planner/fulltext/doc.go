// Package fulltext gives a text query its meaning: it splits text into words, parses Lucene's
// syntax, and decides and scores one row. An index only narrows the rows to look at, by the
// [Query.Needs] of a query, so no answer depends on one.
//
// It may import schema.
package fulltext
