// Package render writes a result set as an aligned table, as CSV or as JSON
// lines. Each format streams, so a result may be larger than memory.
//
// It may import only schema.
package render
