// Package transfer moves rows between tables and CSV, TSV or JSON-lines files.
//
// An import reads its file twice. The survey learns how the file spells numbers
// and dates, and what types would hold its columns, so that a value is never read
// one way and its neighbour another. The load then converts and sends the rows.
//
// It is an ordinary client: files are never read by a node.
package transfer
