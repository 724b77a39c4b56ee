// Package spill keeps batches for later: in memory while a query's budget has
// room to spare, and in a temporary file beyond that.
//
// A [Spool] is a list of packed batches. A [Scatter] deals rows out to several
// destinations by their hash.
package spill
